#include "toolchain/link_objects.h"

#include "base/embedded.h"

#include <string.h>

/* A set of major releases, one bit each. */
typedef uint64_t Majors;

#define ANY_MAJOR UINT64_MAX
#define LAST_MAJOR 63
#define OLDEST_MAJOR 11 /* conf/runtime_symbols.tsv goes no further back */

/* A row of conf/runtime_symbols.tsv. */
typedef struct {
    const char *name, *per_thread_name;
    Majors called_by;
    int changed_in, removed_in;
} Symbol;

typedef LIST_OF(Symbol) Symbols;

static Majors only(int major) {
    return (Majors)1 << (major < LAST_MAJOR ? major : LAST_MAJOR);
}

static Majors below(int major) {
    return only(major) - 1;
}

/* "12", "11-12" or "-11,13-". */
static Majors majors_read(const char *text) {
    Majors majors = 0;
    EACH_STRING (range, text_split(text, ",")) {
        int last = text_number(strchr(range, '-') ? text_after_first(range, "-") : range);
        majors |= (last > 0 ? below(last + 1) : ANY_MAJOR) & ~below(text_number(range));
    }
    return majors;
}

static Symbols symbols_read(void) {
    Symbols symbols = {0};
    Rows rows = embedded_table("conf/runtime_symbols.tsv");
    EACH (const Row, row, rows) {
        const char *name = row_cell(row, "symbol");
        PUSH(symbols,
             (Symbol){name, text_format("%s_ptsz", name), majors_read(row_cell(row, "called_by")),
                      text_number(row_cell(row, "changed_in")),
                      text_number(row_cell(row, "removed_in"))});
    }
    return symbols;
}

static bool calls(const LinkObject *object, const Symbol *symbol) {
    return strings_contain(object->calls, symbol->name) ||
           strings_contain(object->calls, symbol->per_thread_name);
}

/* The majors whose headers the object may have been compiled with. Its calls are better evidence
 * than its device code, which shows only the compiler: -I can name another toolkit's headers. */
static Majors majors_of(const LinkObject *object, Symbols symbols) {
    Majors majors = ANY_MAJOR;
    EACH (const Symbol, symbol, symbols)
        if (calls(object, symbol))
            majors &= symbol->called_by;
    Majors compiler = version_known(object->toolkit) ? only(object->toolkit.major) : 0;
    return majors & compiler ? compiler : majors;
}

/* A call from an object of the `built` major that a later runtime breaks, or NULL. A changed
 * function is preferred to a removed one, because the linker would not report it. */
static const Symbol *broken_call(const LinkObject *object, Symbols symbols, int built,
                                 int runtime) {
    const Symbol *removed = NULL;
    EACH (const Symbol, symbol, symbols) {
        if (built < symbol->changed_in && symbol->changed_in <= runtime && calls(object, symbol))
            return symbol;
        if (built < symbol->removed_in && symbol->removed_in <= runtime && calls(object, symbol))
            removed = symbol;
    }
    return removed;
}

/* Returns 0 if the set has no major up to the limit. */
static int newest_up_to(Majors majors, int limit) {
    while (limit > 0 && !(majors & only(limit)))
        limit--;
    return limit;
}

/* A runtime accepts objects of its own major, and older ones whose calls it still supports. */
static bool is_compatible(const LinkObject *object, Symbols symbols, Majors majors, int runtime) {
    int built = newest_up_to(majors, runtime);
    return built > 0 && !broken_call(object, symbols, built, runtime);
}

/* Returns NULL if the only evidence is in other members of the object's archive. */
static const char *evidence_of_newer(const LinkObject *object, Symbols symbols, int linked) {
    EACH (const Symbol, symbol, symbols)
        if (!(symbol->called_by & only(linked)) && calls(object, symbol))
            return text_format(
                "calls %s, which code compiled with the headers of CUDA %d never does",
                symbol->name, linked);
    return version_known(object->toolkit)
               ? text_format("was compiled by CUDA %s", version_text(object->toolkit))
               : NULL;
}

static Mismatch check_object(const LinkObject *object, Symbols symbols, Majors majors, int linked,
                             int expected) {
    /* The headers of CUDA 11 and 13 make the same calls. Without other evidence, an object is
     * assumed to come from the release that the build expects. */
    bool may_be_older = is_compatible(object, symbols, majors, linked);
    if (majors & only(expected) && !(majors & only(linked)))
        majors = only(expected);
    if (is_compatible(object, symbols, majors, linked) ||
        !is_compatible(object, symbols, majors, expected))
        return (Mismatch){0};

    int built = newest_up_to(majors, linked);
    const Symbol *broken = built > 0 ? broken_call(object, symbols, built, linked) : NULL;
    if (!broken)
        return (Mismatch){.evidence = evidence_of_newer(object, symbols, linked),
                          .may_be_older = may_be_older};
    bool is_removed = broken->removed_in > 0;
    /* C needs no declaration, so only a name that the headers supply shows which were read. */
    if (is_removed && !version_known(object->toolkit) && !text_matches(broken->name, "*_v#"))
        return (Mismatch){.evidence = text_format("calls %s, which CUDA %d removed", broken->name,
                                                  broken->removed_in),
                          .is_left_to_linker = object->member != NULL,
                          .is_only_a_name = true};
    return (Mismatch){
        .evidence = text_format("was compiled for CUDA %d and calls %s, which CUDA %d %s", built,
                                broken->name, is_removed ? broken->removed_in : broken->changed_in,
                                is_removed ? "removed" : "changed"),
        .is_left_to_linker = is_removed && object->member,
    };
}

Mismatch find_mismatch(LinkFiles files, int linked, int expected) {
    Symbols symbols = symbols_read();
    Mismatch found = {0};
    EACH (const LinkFile, file, files) {
        /* An archive is assumed to come from one toolkit, unless its members contradict each other.
         * So the kernels of a CUDA 11 library also identify the release of its C++ files. */
        Majors shared = ANY_MAJOR;
        EACH (const LinkObject, object, file->objects)
            shared &= majors_of(object, symbols);
        EACH (const LinkObject, object, file->objects) {
            Majors majors = shared ? shared : majors_of(object, symbols);
            Mismatch mismatch = check_object(object, symbols, majors, linked, expected);
            if (!mismatch.evidence)
                continue;
            found = mismatch;
            found.name =
                object->member ? text_format("%s(%s)", file->path, object->member) : file->path;
            if (!found.is_left_to_linker)
                return found;
        }
    }
    return found;
}

Messages judge_link_runtime(const char *output, LinkFiles files, RuntimeDirectory runtime) {
    Messages messages = {0};
    int linked = runtime.version.major;
    for (int other = linked + 1; other >= OLDEST_MAJOR && messages.count == 0; other--) {
        Mismatch mismatch = other != linked ? find_mismatch(files, linked, other) : (Mismatch){0};
        if (!mismatch.name || mismatch.is_left_to_linker)
            continue;
        if (mismatch.is_only_a_name) {
            PUSH(messages,
                 message_error(NVS_OLD_API, text_format("%s %s", mismatch.name, mismatch.evidence),
                               "make its source include cuda_runtime.h, and compile it again under "
                               "nvcc-safe exec"));
            continue;
        }
        /* A prebuilt archive from an older toolkit can look the same, and links correctly. */
        bool may_be_prebuilt = mismatch.may_be_older && text_ends_with(mismatch.name, ")");
        const char *text = text_format(
            "%s mixes two toolkits: it is linked with the runtime of CUDA %d in %s, but %s %s; "
            "such a mix can corrupt data%s",
            output, linked, runtime.path, mismatch.name, mismatch.evidence,
            may_be_prebuilt ? text_format(", unless that archive is older than CUDA %d", linked)
                            : "");
        Message mix = (may_be_prebuilt ? message_warning : message_error)(
            NVS_FOREIGN_OBJECT, text, text_format(ONE_TOOLKIT_FIX, linked, other));
        PUSH(messages,
             message_with_remedy(mix, may_be_prebuilt ? REMEDY_NONE : REMEDY_REBUILD, NULL));
    }
    return messages;
}
