/* nvcc-safe's own diagnostics. They are values, so planning can produce them without printing. */
#pragma once

#include "base/memory.h"
#include "base/remedy.h"
#include "base/text.h"

/* The numbers are public: scripts match on them. conf/messages.tsv has a row for each. */
typedef enum {
    NVS_PROFILE_UNREADABLE = 1,
    NVS_PROFILE_ENCODING = 2,
    NVS_PROFILE_SYNTAX = 3,
    NVS_UNKNOWN_SETTING = 4,
    NVS_BAD_VALUE = 5,
    NVS_PROFILE_UNTRUSTED = 6,
    NVS_SETTING_REPEATED = 7,
    NVS_OPTIONS_FILE_LIMIT = 8,
    NVS_USAGE = 9,

    NVS_NO_TOOLKIT = 10,
    NVS_NAMED_TOOLKIT_MISSING = 11,
    NVS_GPU_TOO_OLD = 12,
    NVS_DRIVER_TOO_OLD = 13,
    NVS_GPU_TOO_NEW = 14,
    NVS_TOOLKIT_SWITCHED = 15,
    NVS_CANNOT_START = 16,
    NVS_VERSIONED_LIBRARY = 17,
    NVS_TOOLKITS_DISAGREE = 18,
    NVS_FOREIGN_OBJECT = 19,

    NVS_NO_GPU = 20,
    NVS_DRIVER_BROKEN = 21,
    NVS_VISIBLE_DEVICES = 22,
    NVS_OLD_SOURCE = 23,
    NVS_TARGETS_LEFT_OPEN = 24,
    NVS_LINK_MISSES_TARGET = 25,
    NVS_STALE_TARGET = 26,
    NVS_MISSING_TARGET = 27,
    NVS_TARGET_NOT_ADDED = 28,

    NVS_ABI_FLAG = 29,
    NVS_NO_COMPILER_FITS = 30,
    NVS_NAMED_COMPILER_MISSING = 31,
    NVS_COMPILER_REPLACED = 32,
    NVS_COMPILER_FAILS = 33,
    NVS_DIALECT_IGNORED = 34,
    NVS_UNSUPPORTED_COMPILER = 35,
    NVS_FLAG_FORWARDED = 36,
    NVS_AWKWARD_PATH = 37,
    NVS_CUDA_IN_HOST_FILE = 38,
    NVS_HEADER_CONFLICT = 39,

    NVS_NO_TEMP = 40,
    NVS_TEMP_SETTING_UNUSABLE = 41,

    NVS_NO_PACKAGE = 42,
    NVS_NO_INSTALLER = 43,
    NVS_NOT_CONFIRMED = 44,
    NVS_DATA_DIRECTORY_UNUSABLE = 45,
    NVS_INSTALL_FAILED = 46,
    NVS_INSTALL_FAILS_TRIAL = 47,
    NVS_PROVISIONED_BROKEN = 48,
    NVS_SWITCH_NEEDED = 49,

    NVS_SMOKE_FAILED = 50,
    NVS_SMOKE_SKIPPED = 51,

    NVS_FILE_UNREADABLE = 60,
    NVS_WILL_NOT_RUN = 61,
    NVS_RUNS_PARTLY = 62,
    NVS_LOAD_FAILED = 63,
    NVS_LOAD_SKIPPED = 64,
    NVS_LAUNCH_FAILED = 65,
    NVS_LAUNCH_SKIPPED = 66,
    NVS_LAUNCH_MISMATCH = 67,
    NVS_NO_SUCH_KERNEL = 68,
    NVS_BUILD_MACHINE_RPATH = 69,

    NVS_RUN_CUDA_ERROR = 75,
    NVS_RUN_TIMED_OUT = 76,
    NVS_RUN_UNWATCHED = 77,
    NVS_RUN_CANNOT_START = 78,
    NVS_RUN_FAILED = 79,

    NVS_NO_USABLE_GPU = 80,
    NVS_TOOLKIT_INCOMPLETE = 81,
    NVS_CANNOT_LINK = 82,
    NVS_RUNTIME_NOT_FOUND = 83,
    NVS_PROFILE_NOT_SAVED = 84,

    NVS_OUT_OF_MEMORY = 90,
    NVS_CANNOT_WRITE = 91,
    NVS_COMPILER_IS_SELF = 95,
    NVS_LAUNCHER_IS_SELF = 96,
    NVS_TARGET_WAS_CHOSEN = 97,
    NVS_KERNEL_LOST = 98,

    NVS_PATH_ALIASED = 100,
    NVS_NO_ALIAS = 101,
    NVS_NVCC_FATAL = 102,
    NVS_FOREIGN_HEADERS = 103,
    NVS_MSBUILD_REQUEST = 104,
    NVS_MSBUILD_SETTING = 105,
    NVS_NO_32_BITS = 107,

    NVS_CCACHE_UNAWARE = 120,
    NVS_MIXED_TOOLKITS = 121,
    NVS_UNQUOTABLE_VALUE = 122,
    NVS_CMAKE_MODULE_UNUSED = 123, /* printed by conf/cmake/NvccSafe.cmake */
    NVS_FIND_CUDA_BYPASSES = 124,  /* likewise */
    NVS_LAUNCHER_FAILED = 125,

    NVS_FILE_EXISTS = 130,
    NVS_PATH_UNFIT_FOR_FORMAT = 131,
    NVS_NOTHING_CHOSEN = 132,

    NVS_EXEC_CANNOT_START = 140,
    NVS_EXEC_LIMITED = 141,
    NVS_TOOLKIT_REDIRECTED = 142,
    NVS_CONFIGURED_WITHOUT_CUDA = 144,
    NVS_NO_FIX = 145,
    NVS_CANNOT_SET_ASIDE = 146,

    NVS_OLD_STANDARD = 150,
    NVS_OLD_API = 151,
    NVS_MISSING_INCLUDE = 152,
    NVS_TARGET_TOO_OLD = 154,
    NVS_MISSING_PACKAGE = 157,
    NVS_BROKEN_KERNEL = 162,
    NVS_NEEDS_CXX_LIBRARY = 163,
    NVS_DIRECTORY_NOT_SEARCHED = 164,

    NVS_PYTORCH_TOOLKIT = 170,
    NVS_PYTORCH_CANNOT_RUN = 171,
    NVS_PYTORCH_ARCH_LIST = 172,
    NVS_PYTHON_BROKEN = 173,
    NVS_IMPORT_NEEDS_LIBRARY = 174,
    NVS_IMPORT_NEEDS_SYMBOL = 175,
    NVS_LIBRARY_SHADOWED = 176,
    NVS_IMPORT_NEEDS_VERSION = 177,
    NVS_PYTORCH_DIALECT = 178,
    NVS_BUILD_ISOLATION = 179,

    NVS_NARROWED = 180,
    NVS_NOT_NARROWED = 181,
    NVS_TIME_ON_OTHER_GPUS = 182,
    NVS_SHORT_OF_MEMORY = 183,
    NVS_FEW_JOBS = 184,

    NVS_NO_KERNELS = 185,
    NVS_PYTORCH_COMPILER = 186,
    NVS_BUILT_FOR_OTHER_PYTORCH = 188,
    NVS_SLOW_FILE = 189,

    NVS_NOT_FOR_PROJECTS = 190,
    NVS_OFFLINE = 191,
    NVS_DOWNLOAD_FAILED = 192,
    NVS_WRONG_HASH = 193,
    NVS_CANNOT_UNPACK = 194,
    NVS_BAD_ARCHIVE_TABLE = 195,
} MessageCode;

typedef enum {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
} Severity;

typedef struct {
    MessageCode code;
    Severity severity;
    const char *text; /* the cause */
    const char *fix;  /* what the user should do; it may end in RUN and a command */
    bool once;        /* it is about the machine, not this call, so it is printed once per build */
    Strings commands; /* lines to paste, which follow the fix */
    Remedy remedy;
    bool is_about_test; /* a build system's, which may have been meant to fail */
} Message;

/* What follows this in a fix is printed on a line of its own, to be pasted. */
#define RUN "run: "

typedef LIST_OF(Message) Messages;

enum {
    EXIT_REFUSED = 1,
    EXIT_BAD_INPUT = 2,
};

Message message_error(MessageCode code, const char *text, const char *fix);
Message message_warning(MessageCode code, const char *text, const char *fix);
Message message_note(MessageCode code, const char *text, const char *fix);
Message message_once(Message message);
Message message_with_remedy(Message message, RemedyKind kind, const char *value);
/* Adds a clause to a fix: at its end, or at its start if it ends in a command. */
const char *fix_with(const char *fix, const char *clause);

void messages_extend(Messages *messages, Messages more);
/* Returns NULL if there is none. */
const Message *messages_first_error(Messages messages);
bool messages_have_error(Messages messages);

/* Returns text such as "NVS012". */
const char *message_code(Message message);
const char *message_severity(Message message);

/* Withholds a fix that has a control character, because a command that is printed almost right may
 * do anything when it is pasted. */
const char *fix_printable(const char *fix);
/* The same for a whole message. A control character in its text becomes `?`. */
Message message_printable(Message message);
/* Returns the fix and its commands, each on a line that starts with `indent`. */
const char *message_fix_lines(Message message, const char *indent);
