#include "args/options.h"

#include "base/text.h"

#include <string.h>

/* Every option that nvcc 11.8 to 13.5 lists, and -Xcudafe and -Xfatbin, which it hides but many
 * builds pass. They are in the byte order of the long names. */
const Option nvcc_options[] = {
    {"Ofast-compile", "Ofc", FORM_VALUE, ROLE_NONE},
    {"Wconversion", "Wconversion", FORM_FLAG, ROLE_NONE},
    {"Wdefault-stream-launch", "Wdefault-stream-launch", FORM_FLAG, ROLE_NONE},
    {"Werror", "Werror", FORM_VALUE, ROLE_NONE},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this", FORM_FLAG, ROLE_NONE},
    {"Wmissing-launch-bounds", "Wmissing-launch-bounds", FORM_FLAG, ROLE_NONE},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", FORM_FLAG, ROLE_NONE},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", FORM_FLAG, ROLE_NONE},
    {"Wreorder", "Wreorder", FORM_FLAG, ROLE_NONE},
    {"allow-unsupported-compiler", "allow-unsupported-compiler", FORM_FLAG, ROLE_AFFECTS_TRIAL},
    {"apply-controls", "apply-controls", FORM_VALUE, ROLE_NONE},
    {"archive-options", "Xarchive", FORM_VALUE, ROLE_NONE},
    {"archiver-binary", "arbin", FORM_VALUE, ROLE_NONE},
    {"augment-host-linker-script", "aug-hls", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"brief-diagnostics", "brief-diag", FORM_VALUE, ROLE_NONE},
    {"cl-version", NULL, FORM_VALUE, ROLE_MSVC_SETUP}, /* up to 9.1 */
    {"clean-targets", "clean", FORM_FLAG, ROLE_DRY_RUN},
    {"compile", "c", FORM_FLAG, ROLE_COMPILE},
    {"compile-as-tools-patch", "astoolspatch", FORM_FLAG, ROLE_NONE},
    {"compiler-bindir", "ccbin", FORM_VALUE, ROLE_CCBIN},
    {"compiler-options", "Xcompiler", FORM_VALUE, ROLE_HOST_OPTIONS},
    {"compress-mode", "compress-mode", FORM_VALUE, ROLE_NONE},
    {"concat", "concat", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"cubin", "cubin", FORM_FLAG, ROLE_CUBIN},
    {"cuda", "cuda", FORM_FLAG, ROLE_CUDA},
    {"cudadevrt", "cudadevrt", FORM_VALUE, ROLE_NONE},
    {"cudafe-options", "Xcudafe", FORM_VALUE, ROLE_NONE},
    {"cudart", "cudart", FORM_VALUE, ROLE_RUNTIME},
    {"debug", "g", FORM_FLAG, ROLE_DEBUG},
    {"default-stream", "default-stream", FORM_VALUE, ROLE_NONE},
    {"define-macro", "D", FORM_JOINED, ROLE_DEFINE},
    {"dependency-drive-prefix", "ddp", FORM_VALUE, ROLE_BEYOND_DRY_RUN},
    {"dependency-output", "MF", FORM_VALUE, ROLE_DEPENDENCY_FILE},
    {"dependency-target-name", "MT", FORM_VALUE, ROLE_DEPENDENCY_TARGET},
    {"device-c", "dc", FORM_FLAG, ROLE_COMPILE_RELOCATABLE},
    {"device-debug", "G", FORM_FLAG, ROLE_DEBUG},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", FORM_VALUE,
     ROLE_NONE},
    {"device-link", "dlink", FORM_FLAG, ROLE_DEVICE_LINK},
    {"device-stack-protector", "device-stack-protector", FORM_VALUE, ROLE_NONE},
    {"device-w", "dw", FORM_FLAG, ROLE_COMPILE_WHOLE},
    {"diag-error", "diag-error", FORM_VALUE, ROLE_NONE},
    {"diag-suppress", "diag-suppress", FORM_VALUE, ROLE_NONE},
    {"diag-warn", "diag-warn", FORM_VALUE, ROLE_NONE},
    {"disable-warnings", "w", FORM_FLAG, ROLE_NONE},
    {"display-error-number", "err-no", FORM_FLAG, ROLE_NONE},
    {"dlink-time-opt", "dlto", FORM_FLAG, ROLE_LTO},
    {"dont-use-profile", "noprof", FORM_FLAG, ROLE_AFFECTS_TRIAL},
    {"dopt", "dopt", FORM_VALUE, ROLE_NONE},
    {"drive-prefix", "dp", FORM_VALUE, ROLE_BEYOND_DRY_RUN},
    {"dryrun", "dryrun", FORM_FLAG, ROLE_DRY_RUN},
    {"enable-tile", "enable-tile", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"entries", "e", FORM_VALUE, ROLE_NONE},
    {"expt-extended-lambda", "expt-extended-lambda", FORM_FLAG, ROLE_NONE},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", FORM_FLAG, ROLE_NONE},
    {"extended-lambda", "extended-lambda", FORM_FLAG, ROLE_NONE},
    {"extensible-whole-program", "ewp", FORM_FLAG, ROLE_NONE},
    {"extra-device-vectorization", "extra-device-vectorization", FORM_FLAG, ROLE_NONE},
    {"fassociative-math", "fassociative-math", FORM_FLAG, ROLE_NONE},
    {"fatbin", "fatbin", FORM_FLAG, ROLE_FATBIN},
    {"fatbin-options", "Xfatbin", FORM_VALUE, ROLE_NONE},
    {"fdevice-sanitize", "fdevice-sanitize", FORM_VALUE, ROLE_NONE},
    {"fdevice-syntax-only", "fdevice-syntax-only", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"fdevice-time-trace", "fdevice-time-trace", FORM_VALUE, ROLE_BEYOND_DRY_RUN},
    {"fdevice-time-trace-granularity", "fdevice-time-trace-granularity", FORM_VALUE, ROLE_NONE},
    {"fmad", "fmad", FORM_VALUE, ROLE_NONE},
    {"fmax-errors", "fmax-errors", FORM_VALUE, ROLE_NONE},
    {"force-cl-env-setup", "force-cl-env-setup", FORM_FLAG, ROLE_MSVC_SETUP},
    {"forward-slash-prefix-opts", "forward-slash-prefix-opts", FORM_FLAG, ROLE_SLASH_FORWARDING},
    {"forward-unknown-opts", "forward-unknown-opts", FORM_FLAG, ROLE_FORWARDING},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", FORM_FLAG,
     ROLE_FORWARDING},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", FORM_FLAG,
     ROLE_LINKER_FORWARDING},
    {"frandom-seed", "frandom-seed", FORM_VALUE, ROLE_BEYOND_DRY_RUN},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", FORM_VALUE, ROLE_NONE},
    {"ftemplate-depth", "ftemplate-depth", FORM_VALUE, ROLE_NONE},
    {"ftz", "ftz", FORM_VALUE, ROLE_NONE},
    {"gen-opt-lto", "gen-opt-lto", FORM_FLAG, ROLE_NONE},
    {"generate-code", "gencode", FORM_VALUE, ROLE_GENCODE},
    {"generate-dependencies", "M", FORM_FLAG, ROLE_DEPENDENCIES},
    {"generate-dependencies-with-compile", "MD", FORM_FLAG, ROLE_DEPENDENCIES_WITH_COMPILE},
    {"generate-dependency-targets", "MP", FORM_FLAG, ROLE_HEADER_TARGETS},
    {"generate-line-info", "lineinfo", FORM_FLAG, ROLE_NONE},
    {"generate-nonsystem-dependencies", "MM", FORM_FLAG, ROLE_DEPENDENCIES},
    {"generate-nonsystem-dependencies-with-compile", "MMD", FORM_FLAG,
     ROLE_DEPENDENCIES_WITH_COMPILE},
    {"gpu-architecture", "arch", FORM_VALUE, ROLE_ARCH},
    {"gpu-code", "code", FORM_VALUE, ROLE_CODE},
    {"help", "h", FORM_FLAG, ROLE_QUERY},
    {"host-linker-script", "hls", FORM_VALUE, ROLE_BEYOND_DRY_RUN},
    {"host-relocatable-link", "r", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"include-path", "I", FORM_JOINED, ROLE_INCLUDE},
    {"input-drive-prefix", "idp", FORM_VALUE, ROLE_BEYOND_DRY_RUN},
    {"jobserver", "jobserver", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"jump-table-density", "jtd", FORM_VALUE, ROLE_NONE},
    {"keep", "keep", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"keep-device-functions", "keep-device-functions", FORM_FLAG, ROLE_NONE},
    {"keep-dir", "keep-dir", FORM_VALUE, ROLE_KEEP_DIRECTORY},
    {"lib", "lib", FORM_FLAG, ROLE_LIBRARY_OUTPUT},
    {"libdevice-directory", "ldir", FORM_VALUE, ROLE_AFFECTS_TRIAL},
    {"library", "l", FORM_JOINED, ROLE_LIBRARY},
    {"library-path", "L", FORM_JOINED, ROLE_LIBRARY_PATH},
    {"link", "link", FORM_FLAG, ROLE_NONE},
    {"linker-options", "Xlinker", FORM_VALUE, ROLE_NONE},
    {"list-gpu-arch", "arch-ls", FORM_FLAG, ROLE_QUERY},
    {"list-gpu-code", "code-ls", FORM_FLAG, ROLE_QUERY},
    {"lto", "lto", FORM_FLAG, ROLE_LTO},
    {"ltoir", "ltoir", FORM_FLAG, ROLE_PTX},
    {"m32", "m32", FORM_FLAG, ROLE_AFFECTS_TRIAL},
    {"m64", "m64", FORM_FLAG, ROLE_AFFECTS_TRIAL},
    {"machine", "m", FORM_JOINED, ROLE_AFFECTS_TRIAL},
    {"maxrregcount", "maxrregcount", FORM_VALUE, ROLE_NONE},
    {"no-align-double", NULL, FORM_FLAG, ROLE_NONE},
    {"no-compress", "no-compress", FORM_FLAG, ROLE_NONE},
    {"no-device-link", "nodlink", FORM_FLAG, ROLE_NO_DEVICE_LINK},
    {"no-display-error-number", "no-err-no", FORM_FLAG, ROLE_NONE},
    {"no-exceptions", "noeh", FORM_FLAG, ROLE_NONE},
    {"no-host-device-initializer-list", "nohdinitlist", FORM_FLAG, ROLE_NONE},
    {"no-host-device-move-forward", "nohdmoveforward", FORM_FLAG, ROLE_NONE},
    {"nvlink-options", "Xnvlink", FORM_VALUE, ROLE_NONE},
    {"nvprune-options", "Xnvprune", FORM_VALUE, ROLE_NONE},
    {"objdir-as-tempdir", "objtemp", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"optimization-info", "opt-info", FORM_VALUE, ROLE_NONE},
    {"optimize", "O", FORM_JOINED, ROLE_NONE},
    {"options-file", "optf", FORM_VALUE, ROLE_OPTIONS_FILE},
    {"optix-ir", "optix-ir", FORM_FLAG, ROLE_PTX},
    {"output-directory", "odir", FORM_VALUE, ROLE_OUTPUT_DIRECTORY},
    {"output-file", "o", FORM_VALUE, ROLE_OUTPUT},
    {"pre-include", "include", FORM_VALUE, ROLE_INCLUDE},
    {"prec-div", "prec-div", FORM_VALUE, ROLE_NONE},
    {"prec-sqrt", "prec-sqrt", FORM_VALUE, ROLE_NONE},
    {"preprocess", "E", FORM_FLAG, ROLE_PREPROCESS},
    {"profile", "pg", FORM_FLAG, ROLE_NONE},
    {"prune", "prune", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"ptx", "ptx", FORM_FLAG, ROLE_PTX},
    {"ptxas-options", "Xptxas", FORM_VALUE, ROLE_NONE},
    {"qpp-config", "qpp-config", FORM_VALUE, ROLE_AFFECTS_TRIAL},
    {"relocatable-device-code", "rdc", FORM_VALUE, ROLE_RDC},
    {"relocatable-link", "r", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"relocatable-ptx", "reloc-ptx", FORM_FLAG, ROLE_NONE},
    {"resource-usage", "res-usage", FORM_FLAG, ROLE_NONE},
    {"restrict", "restrict", FORM_FLAG, ROLE_NONE},
    {"run", "run", FORM_FLAG, ROLE_RUN},
    {"run-args", "run-args", FORM_VALUE, ROLE_RUN_ARGUMENTS},
    {"safety-compatibility", "safety-compat", FORM_FLAG, ROLE_NONE},
    {"sanitize", "sanitize", FORM_VALUE, ROLE_NONE},
    {"save-temps", "save-temps", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"shared", "shared", FORM_FLAG, ROLE_NONE},
    {"simt-only", "simt-only", FORM_FLAG, ROLE_NONE},
    {"skip-ptx-semantics-check", "skip-ptx-semantics-check", FORM_FLAG, ROLE_NONE},
    {"source-in-ptx", "src-in-ptx", FORM_FLAG, ROLE_NONE},
    {"split-compile", "split-compile", FORM_VALUE, ROLE_NONE},
    {"split-compile-extended", "split-compile-extended", FORM_VALUE, ROLE_NONE},
    {"static-global-template-stub", "static-global-template-stub", FORM_VALUE, ROLE_NONE},
    {"std", "std", FORM_VALUE, ROLE_DIALECT},
    {"stdlib", "stdlib", FORM_VALUE, ROLE_AFFECTS_TRIAL},
    {"system-include", "isystem", FORM_VALUE, ROLE_INCLUDE},
    {"target-directory", "target-dir", FORM_VALUE, ROLE_TARGET_DIRECTORY},
    {"threads", "t", FORM_JOINED, ROLE_THREADS},
    {"tile-only", "tile-only", FORM_FLAG, ROLE_TILE_ONLY},
    {"tile-preview", "tile-preview", FORM_VALUE, ROLE_BEYOND_DRY_RUN},
    {"tilebc", "tilebc", FORM_FLAG, ROLE_PTX},
    {"tilecubin", "tilecubin", FORM_FLAG, ROLE_CUBIN},
    {"tilefatbin", "tilefatbin", FORM_FLAG, ROLE_FATBIN},
    {"tileiras-options", "Xtileiras", FORM_VALUE, ROLE_NONE},
    {"time", "time", FORM_VALUE, ROLE_TIME_FILE},
    {"undefine-macro", "U", FORM_JOINED, ROLE_NONE},
    {"use-local-env", "use-local-env", FORM_FLAG, ROLE_MSVC_SETUP},
    {"use_fast_math", "use_fast_math", FORM_FLAG, ROLE_NONE},
    {"utf-8", "utf-8", FORM_FLAG, ROLE_NONE},
    {"verbose", "v", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"verbose2", "v2", FORM_FLAG, ROLE_BEYOND_DRY_RUN},
    {"version", "V", FORM_FLAG, ROLE_QUERY},
    {"version-ident", "dQ", FORM_VALUE, ROLE_NONE},
    {"x", "x", FORM_VALUE, ROLE_LANGUAGE},
};

const size_t nvcc_option_count = COUNT_OF(nvcc_options);

/* nvcc took these over from the host compilers in 13.4. They are read as host flags, so that they
 * are still forwarded when the toolkit's --help does not list them. */
static const char host_spellings[] = "-Wconversion -fmax-errors=* -stdlib=* --stdlib=* -utf-8";

static bool is_named(const char *name, const char *word, size_t length) {
    return name && name[0] == word[0] && strncmp(name, word, length) == 0 && name[length] == '\0';
}

const Option *option_find(const char *word, const char **value) {
    bool is_long = word[1] == '-';
    const char *name = word + (is_long ? 2 : 1);
    size_t length = strcspn(name, "=");
    const Option *joined = NULL;
    for (const Option *option = nvcc_options; option < nvcc_options + nvcc_option_count; option++) {
        if (is_named(is_long ? option->long_name : option->short_name, name, length)) {
            if (text_matches_any(word, host_spellings))
                return NULL;
            *value = name[length] ? name + length + 1 : NULL;
            return option;
        }
        if (!is_long && option->form == FORM_JOINED && option->short_name[0] == name[0])
            joined = option;
    }

    /* -march=native and -traditional are the host compiler's, not -m and -t with a value. */
    bool takes_number = joined && strchr("Omt", name[0]);
    if (!joined || (takes_number && !text_matches(name + 1, "#*")))
        return NULL;
    *value = name + 1;
    return joined;
}
