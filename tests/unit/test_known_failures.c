/* The rows of conf/failures.tsv, each with output that the real tools print. */
#include "support.h"

#include "diagnose/diagnostics.h"

#define UNDEFINED(line, name) "k.cu(" #line "): error: identifier \"" name "\" is undefined\n"
#define SUMMARY "\n1 error detected in the compilation of \"k.cu\".\n"
#define CCCL_HEADER "C:\\CUDA\\v13.2\\bin/../include/cccl\\cuda/std/__cccl/preprocessor.h"
#define TRADITIONAL                                                                                \
    "MSVC/cl.exe with traditional preprocessor is used. This may lead to unexpected compilation "  \
    "errors. Please switch to the standard conforming preprocessor by passing `/Zc:preprocessor` " \
    "to cl.exe. You can define CCCL_IGNORE_MSVC_TRADITIONAL_PREPROCESSOR_WARNING to suppress "     \
    "this warning.\n"
#define WINDOWS_13                                                                                 \
    { .system = "windows", .toolkits = "13.2", .compilers = "msvc-19.44" }

typedef struct {
    const char *row; /* the row that must match, or NULL for an ordinary error */
    const char *command_line;
    int status;
    const char *output;
    const char *source; /* the text of k.cu, k.cpp or k.c */
    World world;        /* by default CUDA 12.4, GCC 12 and a GPU of capability 8.6 */
} Case;

/* A comment starts each group. */
/* clang-format off */
static const Case cases[] = {
    /* Ordinary errors. */
    {NULL, "-c k.cu", 2, UNDEFINED(1, "nope") SUMMARY, "int x = nope;", {0}},
    {NULL, "k.o", 1, "k.cpp:(.text+0x5): undefined reference to `f(std::string)'\n", "",
     {.compilers = "g++-14 g++-12"}},
    {NULL, "-c k.cu", 2, UNDEFINED(1, "Killed") "  int x = Killed;\n", "", {0}},
    {NULL, "-c k.cu", 1, "k.cu:2:2: error: #error define N\n", "#ifndef N\n#error define N", {0}},
    {NULL, "-c k.cu", 1, "k.cu:2:2: error: #error\n", "#if !defined(__CUDA_ARCH__)\n#error", {0}},
    {NULL, "-std=c++20 -c k.cu", 2, UNDEFINED(1, "nope"), "std::size_t n = nope;",
     {.compilers = "g++-9 g++-12"}},
    {NULL, "-std=c++20 -c k.cu", 1, "k.cu:1:10: fatal error: nope.h: No such file\n",
     "#include \"nope.h\"", {.compilers = "g++-9 g++-12"}},
    {NULL, "-c k.cu", 1, "k.cu:2:2: error: #error\n", "#if TARGET_ARCH != 64\n#error", {0}},

    /* Failures of the machine. */
    {"killed", "-c k.cu", 9, "", "", {0}},
    {"killed-in-shell", "-c k.cu", 137, "Killed\n", "", {0}},
    {"killed-under-threads", "-t2 -c k.cu", 255, "Killed\n", "", {0}},
    {"allocation-failed", "-c k.cu", 255, "LLVM ERROR: out of memory\n", "", {.gpus = "8.6 9.0"}},
    {"expected-failure", "-c k.cu", 1, "", "", {.compilers = "g++-14"}},
    {"changed-machine", "-c k.cu", 1, "nvcc fatal   : Unsupported gpu architecture 'compute_86'\n",
     "", {0}},

    /* Sources that were written for the default arch. */
    {"removed-intrinsic", "-c k.cu", 1, UNDEFINED(1, "__shfl_down") SUMMARY, "", {0}},
    {"removed-intrinsic", "-arch=native -c k.cu", 1, UNDEFINED(1, "__any"), "", {0}},
    {"removed-intrinsic", "-c k.cu", 255, "ptxas k.ptx, line 27; error   : Instruction 'shfl' "
     "without '.sync' is not supported\nptxas fatal   : Ptx assembly aborted\n", "", {0}},
    {"error-in-cicc", "-c k.cu", 1, UNDEFINED(1, "__shfl") UNDEFINED(2, "nope") SUMMARY, "", {0}},
    {"error-in-cicc", "-c k.cu", 1, UNDEFINED(1, "__shfl") SUMMARY, "", {.toolkits = "13.2"}},
    {"own-atomic-add", "-c k.cu", 1,
     "k.cu(2): error: function \"atomicAdd(double *, double)\" has already been defined\n", "", {0}},
    {NULL, "-c k.cu", 2,
     "k.cu(2): error: function \"atomicAdd(double *, double)\" has already been defined\n", "", {0}},
    {"arch-check", "-c k.cu", 1, "k.cu:2:2: Fehler: #error zu neu\n",
     "#if __CUDA_ARCH__ >= 700 // new\n#  error zu neu\n#endif", {0}},
    {"arch-check", "-c k.cu", 1, "k.cu:5:2: error: #error\n",
     "#if defined(A) && \\\n  PTX_ARCH == 520\nint x;\n#else\n#error\n#endif", {0}},
    {"arch-check", "-c k.cu", 1, "k.cu(1): error: static assertion failed\n",
     "static_assert(\n  __CUDA_ARCH__ < 700, \"old only\");", {0}},
    {NULL, "-arch=native -c k.cu", 1, "k.cu:2:2: error: #error\n",
     "#if __CUDA_ARCH__ >= 700\n#error\n#endif", {0}},
    {"arch-in-error-text", "-c k.cu", 1, "k.cu:2:2: error: #error Volta is not supported\n",
     "#ifdef NEW_GPU\n#error Volta is not supported\n#endif", {0}},
    {"arch-in-assertion-text", "-c k.cu", 1,
     "k.cu(1): error: static assertion failed with \"unsupported architecture\"\n",
     "static_assert(A < 700, \"unsupported architecture\");", {0}},
    {"removed-intrinsic", "-c k.cu", 1, UNDEFINED(2, "__shfl"),
     "#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 300)\n__shfl(1, 0);\n#endif", {0}},
    {"optix-call", "-ptx k.cu", 255,
     "ptxas k.ptx, line 26; error   : Unknown symbol '_optix_get_launch_index_x'\n", "", {0}},
    {"limit-of-added-target", "-gencode=arch=compute_75,code=sm_75 -c k.cu", 255,
     "ptxas error   : Value of threads per SM for entry _Z1kv is out of range.\n", "", {0}},
    {"skipped-object", "-arch=sm_80 a.o", 255, "nvlink error   : Undefined reference to '_Z1fv'\n",
     "", {.inputs = "a.o:sm_86"}},

    /* Sources that were written for an older toolkit. The end-to-end tests have many more. */
    {"old-name", "-c k.cu", 2, UNDEFINED(1, "cudaThreadExit"), "", {.toolkits = "13.2"}},
    {NULL, "-c k.cu", 2, UNDEFINED(1, "cudaThreadExit"), "", {0}},
    {"removed-api", "-c k.cu", 2, UNDEFINED(1, "cudaThreadExit")
     "k.cu(2): error: class \"cudaDeviceProp\" has no member \"clockRate\"\n", "", {.toolkits = "13.2"}},
    {NULL, "-c k.cu", 2, "k.cu(2): error: class \"Mine\" has no member \"clockRate\"\n", "",
     {.toolkits = "13.2"}},
    {"traditional-preprocessor", "-c k.cu", 2, CCCL_HEADER "(20): fatal error C1189: #error:  "
     TRADITIONAL, "", WINDOWS_13},
    {"traditional-preprocessor", "-c k.cpp", 2, CCCL_HEADER "(23): Schwerwiegender Fehler C1189: "
     "#error:  " TRADITIONAL, "", WINDOWS_13},
    /* Older releases print the same text as a mere message. */
    {NULL, "-c k.cu", 2, TRADITIONAL UNDEFINED(1, "nope"), "int x = nope;", WINDOWS_13},
    {NULL, "-c k.cu", 2, "k.cu(1): fatal error C1189: #error:  do not use /Zc:preprocessor\n",
     "#error do not use /Zc:preprocessor", WINDOWS_13},
    {"needs-rdc", "-c k.cu", 255, "ptxas fatal   : Unresolved extern function '_Z1fv'\n", "", {0}},

    /* Errors in the code for the user's GPU are shown, with a note. */
    {"error-in-arch-block", "-c k.cu", 255, UNDEFINED(2, "nope"),
     "#if __CUDA_ARCH__ >= 800\nint x = nope;\n#endif", {0}},
    {"error-in-arch-block", "-c k.cu", 1, "k.cu(2): error: static assertion failed\n",
     "#if __CUDA_ARCH__ >= 800\nstatic_assert(sizeof(int) == 3, \"for this arch\");\n#endif", {0}},
    {"error-in-arch-block", "-c k.cu", 1, "k.cu:3:2: error: #error\n",
     "#if __CUDA_ARCH__ >= 800\n#ifndef N\n#error\n#endif\n#endif", {0}},
    {"error-in-arch-block", "-c k.cu", 1, UNDEFINED(4, "__shfl"),
     "#if __CUDA_ARCH__ < 800 || defined(OLD)\n\n#else\n__shfl(1, 0);\n#endif", {0}},
    {"check-above-target", "-c k.cu", 1, "k.cu:2:2: error: #error needs Ampere\n",
     "#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 800\n#error needs Ampere\n#endif", {.gpus = "7.5"}},
    {"check-above-target", "-c k.cu", 1, "k.cu(1): error: static assertion failed\n" SUMMARY,
     "static_assert(__CUDA_ARCH__ >= 900);", {0}},
    {"error-in-ptxas", "-c k.cu", 255, "ptxas error   : Entry function uses too much shared data\n",
     "", {0}},

    /* CUDA code in a C or C++ file. */
    {"kernel-launch", "-c k.cpp", 1, "k.cpp:1:4: Fehler: ausdruck erwartet\n", "f<<<1, 1>>>();", {0}},
    {"cuda-keyword", "-c k.c", 1, "k.c:1:11: error: expected ';' before 'void'\n",
     "__global__ void k() {}", {0}},
    {"cuda-identifier", "-c k.cpp", 1,
     "In file included from k.cpp:1:\nk.cuh:3:9: error: 'threadIdx' was not declared\n", "", {0}},
    {NULL, "-c k.c", 1, "k.c:1:1: error: expected ';'\n    1 | int x // __global__ <<<\n",
     "int x // __global__ <<<", {0}},
    {NULL, "-c k.cpp", 1, "k.cpp:1:9: error: 'nope' was not declared\n",
     "__host__ __device__ int f() { return nope + *\"<<<\"; }", {0}},
    {NULL, "-c k.cpp", 1, "k.cpp:1:9: error: 'my_threadIdx' was not declared\n", "", {0}},
    {NULL, "-c k.cpp k.cu", 2, "k.cpp:1:1: warning: unused\n" UNDEFINED(1, "nope"),
     "f<<<1, nope>>>();", {0}},
    {"kernel-launch", "-c k.cpp", 1, "k.cpp:1:4: error: expected\n", "f << <1, 1 >> >();", {0}},
    {NULL, "-c k.cpp", 1, "k.cpp:1:1: error: version control conflict\n", "<<<<<<< HEAD", {0}},
    {"device-function", "-c k.cpp", 1, "k.cpp:1:9: error: '__popc' was not declared\n",
     "__device__ int f() { return __popc(1); }", {0}},
    {NULL, "-c k.cpp", 1, "k.cpp:1:9: error: 'warpSize' was not declared\n",
     "int warpsize, n = warpSize;", {0}},
    {"lost-c-linkage", "k.c main.c", 1, "main.c:(.text+0x5): undefined reference to `launch'\n",
     "void launch(void) {}", {.retries.values[RETRY_AS_CUDA] = {(const char *[]){"k.c"}, 1, 1}}},
    {NULL, "k.c main.c", 1, "main.c:(.text+0x5): undefined reference to `lunch'\n",
     "void launch(void) {}", {.retries.values[RETRY_AS_CUDA] = {(const char *[]){"k.c"}, 1, 1}}},

    /* Flags. */
    {"split-definition", "-DT=pair<int,int> -c k.cu", 2, "types.h(1): error: expected a \">\"\n", "", {0}},
    {NULL, "-DA=x,y.z -c k.cu", 2, UNDEFINED(1, "nope"), "int x = A + nope;", {0}},

    /* The host compiler. */
    {"newer-dialect", "-std=c++20 -c k.cu", 2, UNDEFINED(1, "concept"),
     "template <class T> concept C = true;", {.compilers = "g++-9 g++-12"}},
    {"newer-dialect", "-std=c++20 -c k.cu", 1, "k.cu:1:10: fatal error: span: No such file\n",
     "#include <span>", {.compilers = "g++-9 g++-12"}},
    {"newer-dialect-error", "-std=c++20 -c k.cu", 1, "k.cu:1:2: error: #error needs C++20\n", "",
     {.compilers = "g++-9 g++-12"}},
    {"cxx-library", "k.o", 1, "k.cpp:(.text+0x5): undefined reference to `std::__cxx11::f()'\n", "",
     {.compilers = "g++-14 g++-12"}},
    {"compiler-feature", "k.cpp", 1, "k.cpp:1:10: fatal error: format: No such file or directory\n",
     "", {.compilers = "g++-14 g++-12"}},
    {"own-header-fix", "-c k.cu", 2, "math.h(1): error: \"cospi\" has already been declared\n", "",
     {.conflict = "\"cospi\"", .retries.is_taken[RETRY_FRESH_FACTS] = true}},
    {"windows-sdk", "-c k.cu", 2, "x.h(1): fatal error C1083: Cannot open include file: 'corecrt.h'\n",
     "", {.system = "windows", .compilers = "msvc-19.38 msvc-19.29", .broken = "msvc-19.38"}},
};
/* clang-format on */

static Cause cause_of(Case given) {
    given.world.gpus = given.world.gpus ? given.world.gpus : "8.6";
    Planned *planned = NEW(Planned);
    *planned = plan_on(given.world, given.command_line);
    Strings files = STRINGS("k.cu", given.source, "k.cpp", given.source, "k.c", given.source);
    Attempt attempt = attempt_of(planned, given.status, given.output, files);
    return find_cause(&attempt, given.world.retries);
}

TEST(the_table_is_well_formed) {
    assert_string_equal(strings_join(known_failures_mistakes(), "\n"), "");
}

TEST(each_failure_has_its_cause) {
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Cause cause = cause_of(cases[i]);
        if (!text_equal(cause.name, cases[i].row))
            fail_msg("expected %s, but found %s, for: %s", cases[i].row ? cases[i].row : "no row",
                     cause.name ? cause.name : "no row", cases[i].output);
        assert_null(cause.name ? text_after_first(cause.message.text, "{") : NULL);
    }
}

static const char *note_on(Attempt attempt) {
    Planned planned = plan_on((World){.gpus = "8.6"}, "-c k.cu");
    attempt.job = &planned.job;
    attempt.plan = &planned.plan;
    attempt.diagnostics = "";
    Message note = find_cause(&attempt, (Retries){0}).message;
    return messages_text((Messages){&note, 1, 1});
}

TEST(the_state_of_the_machine_explains_a_failure) {
    assert_has(note_on((Attempt){.missing_parts = STRINGS("cicc")}), "it has no cicc");
    assert_has(note_on((Attempt){.full_temp = "/tmp"}), "holds /tmp is full | free some space, or");
    assert_has(note_on((Attempt){.full_output = "/out"}), "NVS093: the disk that holds /out");
    assert_has(note_on((Attempt){.outcome.memory_ran_out = true, .full_temp = "/tmp"}), "NVS092");
}

TEST(a_pattern_matches_whole_identifiers_in_order) {
    assert_true(diagnostic_matches("error: 'blockDim' is unknown", "blockDim"));
    assert_false(diagnostic_matches("error: 'blockDims' is unknown", "blockDim"));
    assert_true(diagnostic_matches("blockDims and blockDim", "blockDim"));
    assert_true(diagnostic_matches("call of __shfl_up_sync", "__shfl*_sync"));
    assert_false(diagnostic_matches("b then a", "a*b"));
    assert_false(diagnostic_matches("see ptxas", "^ptxas"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_is_well_formed),
        cmocka_unit_test(each_failure_has_its_cause),
        cmocka_unit_test(the_state_of_the_machine_explains_a_failure),
        cmocka_unit_test(a_pattern_matches_whole_identifiers_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
