#include "doctor/report.h"
#include "os/system.h"
#include "toolchain/host/compilers.h"

#include <stdio.h>
#include <string.h>

enum {
    LINE_WIDTH = 100,
    CELL_WIDTH = 7,
    LABEL_WIDTH = 11,
};

typedef enum {
    BOLD = 1,
    FAINT = 2,
    RED = 31,
    GREEN = 32,
    YELLOW = 33,
} Colour;

static const Colour state_colours[] = {
    [STATE_OK] = GREEN, [STATE_SKIPPED] = FAINT, [STATE_WARNING] = YELLOW, [STATE_BROKEN] = RED};

static const char *coloured(Colour colour, int width, const char *text) {
    text = text_format("%-*s", width, text_printable(text));
    if (os_nonempty_variable("NO_COLOR") || !os_output_shows_colour())
        return text;
    return text_format("\033[%dm%s\033[0m", (int)colour, text);
}

static void print_wrapped(Strings phrases) {
    size_t column = 0;
    EACH_STRING (phrase, phrases) {
        bool starts_line = column == 0 || column + strlen(phrase) + 3 > LINE_WIDTH;
        if (column > 0)
            printf(starts_line ? ",\n" : ", ");
        printf("%s%s", starts_line ? "  " : "", phrase);
        column = (starts_line ? 0 : column) + 2 + strlen(phrase);
    }
    if (column > 0)
        printf("\n");
}

/* A GPU of the same model as the previous one shows only what differs, so eight fit on a screen. */
static void print_gpus(const DoctorFindings *found) {
    Strings previous = {0};
    for (size_t i = 0; i < found->driver->gpus.count; i++) {
        const Gpu *gpu = &found->driver->gpus.items[i];
        bool is_same_model = i > 0 && text_equal(gpu->name, gpu[-1].name);
        Strings all = {0};
        Strings shown = {0};
        EACH (const Property, property, found->properties.items[i]) {
            PUSH(all, text_format("%s %s", property->label, property_text(property)));
            if (!is_same_model || !strings_contain(previous, LAST(all)))
                PUSH(shown, LAST(all));
        }
        if (shown.count < all.count)
            PUSH(shown, text_format("otherwise the same as GPU %zu", i - 1));
        printf("%s%s sm_%d, %s\n", i == 0 ? "\n" : "",
               coloured(BOLD, 0, text_format("GPU %zu: %s,", i, gpu->name)), gpu->arch.sm,
               text_printable(gpu->uuid));
        print_wrapped(shown);
        previous = all;
    }
}

static const char *version_label(const Toolkit *toolkit) {
    return version_known(toolkit->version) ? version_text(toolkit->version) : "?";
}

static void print_toolkits(const DoctorFindings *found) {
    printf("\n%s\n", coloured(BOLD, 0, "Toolkits"));
    EACH (const FoundToolkit, installed, found->toolkits) {
        const Toolkit *toolkit = installed->toolkit;
        printf("%c %-*s%s [%s]\n", installed == found->chosen ? '*' : ' ', CELL_WIDTH,
               version_label(toolkit), text_printable(toolkit->nvcc),
               text_printable(toolkit->found_by));
        if (installed->defects.count > 0)
            printf("  %*s%s\n", CELL_WIDTH, "",
                   coloured(RED, 0, strings_join(installed->defects, "; ")));
    }
}

static const char *cell_text(MatrixCell cell) {
    if (cell.result == COMPATIBILITY_UNKNOWN)
        return coloured(FAINT, CELL_WIDTH, "?");
    if (!cell.is_tried)
        return coloured(FAINT, CELL_WIDTH, cell.result == COMPATIBLE ? "(yes)" : "(no)");
    return cell.result == COMPATIBLE ? coloured(GREEN, CELL_WIDTH, "yes")
                                     : coloured(RED, CELL_WIDTH, "no");
}

static void print_compilers(const DoctorFindings *found) {
    Buffer heading = {0};
    EACH (const FoundToolkit, installed, found->toolkits)
        buffer_add_text(&heading,
                        text_format("%-*s", CELL_WIDTH, version_label(installed->toolkit)));
    printf("\n%s%s\n", coloured(BOLD, LABEL_WIDTH + 3, "Compilers"),
           text_trim(buffer_text(heading)));

    for (size_t i = 0; i < found->compilers.count; i++) {
        const Compiler *compiler = &found->compilers.items[i];
        const char *label = compiler_label(compiler);
        printf("%c %-*s ", compiler == found->host ? '*' : ' ', LABEL_WIDTH,
               label ? label : "other");
        EACH (const FoundToolkit, installed, found->toolkits)
            printf("%s", cell_text(installed->cells.items[i]));
        printf("%s\n", text_printable(compiler->path));
    }
    printf(
        "  %s\n  %s\n", coloured(FAINT, 0, "* marks the one in use. --try-all tests every pair."),
        coloured(FAINT, 0,
                 "(yes) and (no) are untested, and come from the toolkit's supported versions."));
}

static void print_messages(const Link *link) {
    static const Colour colours[] = {
        [SEVERITY_NOTE] = BOLD, [SEVERITY_WARNING] = YELLOW, [SEVERITY_ERROR] = RED};
    EACH (const Message, message, link->messages)
        printf("%s %s\n  fix: %s\n",
               coloured(colours[message->severity], 0,
                        text_format("%s %s:", message_severity(*message), message_code(*message))),
               text_printable(message->text),
               message_fix_lines(message_printable(*message), "      "));
}

static void print_verdict(const Diagnosis *diagnosis) {
    const Link *broken = diagnosis->first_broken;
    if (broken) {
        printf("%s\n", coloured(RED, 0, text_format("The first broken part: %s.", broken->name)));
        print_messages(broken);
    } else if (diagnosis->links[LINK_PYTORCH].state == STATE_WARNING) {
        printf("%s\n",
               coloured(YELLOW, 0, "CUDA programs build, but there is a warning about PyTorch."));
    } else if (diagnosis->links[LINK_SMOKE].state == STATE_OK) {
        printf("%s\n", coloured(GREEN, 0, "Nothing is broken, and a test kernel ran."));
    } else {
        printf("%s\n", coloured(YELLOW, 0, "Nothing is broken, but the smoke kernel was skipped."));
    }
}

static void print_chain(const Diagnosis *diagnosis) {
    const Link *end = diagnosis->links + diagnosis->link_count;
    printf("\n%s\n", coloured(BOLD, 0, "Chain"));
    for (const Link *link = diagnosis->links; link < end; link++)
        printf("  %s %-9s %s\n",
               coloured(state_colours[link->state], 8, link_state_name(link->state)), link->name,
               text_printable(link->summary));
    for (const Link *link = diagnosis->links; link < end; link++)
        if (link != diagnosis->first_broken)
            print_messages(link);
}

/* The reader has a problem to solve, so the verdict comes first and the GPUs' limits last. */
void report_on_screen(const DoctorFindings *found, const Diagnosis *diagnosis) {
    print_verdict(diagnosis);
    print_chain(diagnosis);
    if (found->toolkits.count > 0)
        print_toolkits(found);
    if (found->compilers.count > 0)
        print_compilers(found);
    print_gpus(found);
}
