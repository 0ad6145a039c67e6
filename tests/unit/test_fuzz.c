/* Runs seeded random input through the parsers. The sanitizers check these runs too. */
#include "support.h"

#include "machine/compiler.h"
#include "objfile/shared_object.h"
#include "os/files.h"
#include "os/system.h"
#include "settings/profile.h"

#include <inttypes.h>

enum {
    ROUNDS = 4000
};

static const char *random_text(const char *const *pieces, size_t count) {
    Buffer text = {0};
    for (size_t left = random_below(24); left > 0; left--)
        buffer_add_text(&text, random_below(16) == 0
                                   ? text_format("%c", (int)(1 + random_below(255)))
                                   : pieces[random_below(count)]);
    return buffer_text(text);
}

static const char *random_flags(void) {
    static const char *const pieces[] = {
        " ",
        " ",
        " ",
        " -arch",
        " -gencode ",
        " -code",
        " -optf ",
        " -optf a",
        " -optf=b,a",
        " -ccbin",
        " -c",
        " -dlto",
        " -ptx",
        " k.cu",
        " a.o",
        " -Xcompiler",
        " -std",
        " -I",
        " -",
        "=",
        ",",
        "\"",
        "\\",
        "[",
        "]",
        "\n",
        "native",
        "sm_86",
        "arch=compute_80",
        "code=",
        "--sysroot",
        "b",
    };
    return random_text(pieces, COUNT_OF(pieces));
}

TEST(a_call_with_no_edit_is_written_back_unchanged) {
    for (int round = 0; round < ROUNDS; round++) {
        MemoryMark mark = memory_mark();
        (void)call_from("", STRINGS("a", random_flags(), "b", random_flags()));
        Strings arguments = text_split(random_flags(), " ");
        Call call = call_parse((CallText){arguments, (Strings){0}, random_flags(), random_flags(),
                                          read_test_file, false, NULL});
        (void)job_of(&call);
        if (call.messages.count == 0) {
            Rewritten same = call_rewrite(&call, (Edits){.added = {0}}, "/t/");
            assert_string_equal(strings_join(same.arguments, " "), strings_join(arguments, " "));
            assert_int_equal(same.copies.count + same.environment.count, 0);
        }
        memory_release(mark);
    }
}

TEST(dropping_a_role_removes_it_from_every_file_and_nothing_else) {
    for (int round = 0; round < ROUNDS; round++) {
        MemoryMark mark = memory_mark();
        Strings files = STRINGS("a", random_flags(), "b", random_flags());
        Call call = call_from(random_flags(), files);
        if (call.messages.count == 0 && !call.why_unreadable) {
            Edits edits = {.added = {0}};
            edits_drop_role(&edits, &call, ROLE_ARCH);
            Rewritten rewritten = call_rewrite(&call, edits, "/t/");
            EACH (const FileCopy, copy, rewritten.copies)
                strings_extend(&files, STRINGS(copy->path, copy->text));
            Call again = call_from(strings_join(rewritten.arguments, " "), files);
            assert_null(call_last(&again, ROLE_ARCH));
            assert_string_equal(strings_join(call_values(&again, ROLE_INPUT), "|"),
                                strings_join(call_values(&call, ROLE_INPUT), "|"));
        }
        memory_release(mark);
    }
}

TEST(any_command_line_gets_a_plan) {
    for (int round = 0; round < ROUNDS; round++) {
        MemoryMark mark = memory_mark();
        World world = {.gpus = "6.1 9.0", .compilers = "g++-14 g++-12", .inputs = "a.o:sm_80"};
        assert_non_null(plan_on(world, random_flags()).plan.toolchain.toolkit);
        memory_release(mark);
    }
}

TEST(any_profile_is_read_or_gets_a_message_that_names_it) {
    static const char *const pieces[] = {
        "\n",
        "\n",
        "\r",
        "\n[gpu]\n",
        "\n[build]\n",
        "\ntargets =",
        "\nflags=",
        "\ndriver:",
        "\ntoolkit.nvcc=",
        "\nhost.search=",
        " ",
        "=",
        "\"",
        "'",
        ";",
        "#",
        "[",
        "]",
        ".",
        ",",
        "8.6",
        "sm_",
        "999999999",
        "auto",
        "~/",
        "\xEF\xBB\xBF",
        "\xE2\x80\x9C",
    };
    for (int round = 0; round < ROUNDS; round++) {
        MemoryMark mark = memory_mark();
        Buffer text = {0};
        buffer_add_text(&text, random_text(pieces, COUNT_OF(pieces)));
        Settings settings = settings_initial();
        profile_apply(&settings, text, "p.ini", "/");
        EACH (const Message, message, settings.messages)
            assert_true(text_matches(message->text, "p.ini:#*") && *message->fix);
        memory_release(mark);
    }
}

/* Each entry gets a valid checksum, so that the damage reaches the parser. */
TEST(any_cache_entry_is_refused_or_read_as_it_was_written) {
    static const char *const pieces[] = {"|", "|", "compiler|", "12.2|", "-1|", "99999999999|"};
    int read = 0;
    for (int round = 0; round < ROUNDS; round++) {
        MemoryMark mark = memory_mark();
        Buffer bytes = {0};
        for (size_t parts = random_below(8); parts > 0; parts--)
            buffer_add_text(&bytes, random_text(pieces, COUNT_OF(pieces)));
        for (size_t i = 0; i < bytes.size; i++)
            bytes.data[i] = (char)(bytes.data[i] == '|' ? 0 : bytes.data[i]);
        buffer_add_text(&bytes, text_format("%016" PRIx64, text_hash(bytes.data, bytes.size)));

        Record record;
        if (record_decode(bytes, &record)) {
            read++;
            assert_int_equal(record_encode(record).size, bytes.size);
            assert_memory_equal(record_encode(record).data, bytes.data, bytes.size);
            assert_in_range(compilers_stored(record).count, 0, record.count);
        }
        memory_release(mark);
    }
    assert_in_range(read, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

/* The tables that the loader reads are at the start of a file, and their headers at its end. */
TEST(a_damaged_shared_library_is_refused_or_read) {
    Buffer whole;
    void *library = os_library_open("libcmocka.so.0");
    if (!library)
        skip();
    assert_int_equal(os_read_file(os_library_path(library, "_fail"), 1 << 24, &whole), READ_OK);
    const char *temp = os_nonempty_variable("TMPDIR");
    const char *path = os_path_join(
        os_make_scratch_directory(os_path_join(temp ? temp : "/tmp", "fuzz-")), "lib.so");
    int read = 0;
    for (int round = 0; round < ROUNDS / 4; round++) {
        MemoryMark mark = memory_mark();
        Buffer bytes = {0};
        buffer_add(&bytes, whole.data, whole.size);
        for (size_t left = round > 0 ? random_below(40) : 0; left > 0; left--) {
            size_t at = left % 2 ? random_below(8192) : bytes.size - 1 - random_below(8192);
            bytes.data[at] = (char)random_below(256);
        }
        assert_true(os_create_file(path, bytes.data,
                                   round % 8 == 7 ? random_below(bytes.size) : bytes.size));
        const SharedObject *object = shared_object_read(path, true);
        assert_true(round > 0 || (object && strings_contain(object->needed, "libc.so.6")));
        read += object && shared_object_defines(object, "_fail");
        os_remove_tree(path);
        memory_release(mark);
    }
    assert_in_range(read, ROUNDS / 40, ROUNDS / 4 - ROUNDS / 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_with_no_edit_is_written_back_unchanged),
        cmocka_unit_test(dropping_a_role_removes_it_from_every_file_and_nothing_else),
        cmocka_unit_test(any_command_line_gets_a_plan),
        cmocka_unit_test(any_profile_is_read_or_gets_a_message_that_names_it),
        cmocka_unit_test(any_cache_entry_is_refused_or_read_as_it_was_written),
        cmocka_unit_test(a_damaged_shared_library_is_refused_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
