/* Chooses a toolchain. It is a pure function of the request, the settings and the facts. The
 * planner of a call goes on with the same chooser, and adds to its decisions. */
#pragma once

#include "toolchain/decisions.h"
#include "toolchain/request.h"
#include "toolchain/toolchain.h"

/* A host compiler, and the trial that it passed or failed. */
typedef struct {
    const char *ccbin; /* NULL for nvcc's default */
    const Compiler *compiler;
    const Trial *trial;
} HostCandidate;

typedef struct {
    ToolchainRequest request;
    const Settings *settings;
    const Facts *facts;

    Toolchain toolchain;
    Decisions decisions;

    /* The host compiler that the build or the settings name. */
    const char *requested_ccbin; /* NULL if they name none */
    const char *requested_origin;
    bool is_compiler_pinned;
    bool must_pass_ccbin; /* the call's own flags do not give nvcc `requested_ccbin` */

    HostCandidate host;
    Strings host_flags;          /* those that nvcc needs with it */
    bool may_build_as_requested; /* the requested compiler is worth a retry */
    HostCandidate newer_host;    /* it has the -std that `host` lacks, unless its trial is NULL */
} Chooser;

/* Returns false after asking for a fact, or refusing. */
bool choose_toolchain(Chooser *chooser);

/* These two return false, which stops the choosing. */
bool ask_fact(Chooser *chooser, Question question);
bool refuse_call(Chooser *chooser, MessageCode code, const char *text, const char *fix);
bool has_refused(const Chooser *chooser);

/* Records a decision for `explain`, and returns true. */
bool record_choice(Chooser *chooser, Topic topic, const char *value, const char *reason,
                   const char *origin);

bool repair_is(const Chooser *chooser, Keyword mode);

/* Proposes to override what the build asked for, which cannot work because of `fault`. If
 * build.repair is on, this warns and returns true. If it is off, this returns false. If it is
 * strict, this adds an error and returns false. */
bool try_repair(Chooser *chooser, MessageCode code, const char *fault, const char *repair,
                const char *fix);

/* Warns about a problem that cannot be repaired, unless build.repair is off. */
void warn_unrepaired(Chooser *chooser, MessageCode code, const char *text, const char *fix);

/* Warns about a path that nvcc.exe cannot open, and that has no alias. */
void warn_no_alias(Chooser *chooser, const char *path);

/* Says that gpu.fallback is used, if it is. */
void note_fallback_targets(Chooser *chooser);
