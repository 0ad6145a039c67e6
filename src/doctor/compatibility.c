#include "doctor/compatibility.h"

#include "base/releases.h"
#include "machine/trial.h"
#include "toolchain/chooser.h"
#include "toolchain/host/compilers.h"

MatrixCell stated_compatibility(const Toolkit *toolkit, const Compiler *compiler) {
    if (compiler_is_above_range(compiler, toolkit))
        return (MatrixCell){.result = INCOMPATIBLE};
    if (compiler->family == FAMILY_MSVC) {
        if (msvc_number(compiler->version) < toolkit->msvc_min)
            return (MatrixCell){.result = INCOMPATIBLE};
        return (MatrixCell){.result = toolkit->msvc_max != 0 ? COMPATIBLE : COMPATIBILITY_UNKNOWN};
    }
    bool is_gcc = compiler->family == FAMILY_GCC;
    if (compiler->family == FAMILY_OTHER ||
        !version_known(is_gcc ? toolkit->gcc_max : toolkit->clang_max))
        return (MatrixCell){.result = COMPATIBILITY_UNKNOWN};
    int lowest = is_gcc ? release_of(toolkit->version).gcc_min.major : 0;
    return (MatrixCell){.result = compiler->version.major >= lowest ? COMPATIBLE : INCOMPATIBLE};
}

/* The chooser names the trial compiles, so the matrix cannot disagree with a build. Returns false
 * if a trial is not cached and `may_compile` is false. */
static bool make_trials(Machine *machine, const char *ccbin, bool may_compile) {
    Settings settings = settings_initial();
    ToolchainRequest request = {platform_traits(), .needs_host_compiler = true,
                                .has_cuda_source = true, .ccbin = ccbin, .ccbin_origin = "doctor"};
    for (;;) {
        Chooser chooser = {request, &settings, .facts = &machine->facts};
        (void)choose_toolchain(&chooser);
        Question question = chooser.decisions.question;
        bool is_last_resort = question.kind == ASK_TRIAL && question.trial.flags.count > 0;
        if (question.kind == ASK_NOTHING || is_last_resort)
            return true;
        if (question.kind == ASK_TRIAL && !may_compile &&
            !trial_is_cached(machine, question.toolkit, question.trial))
            return false;
        machine_answer(machine, &question);
    }
}

MatrixCell compatibility_of(Machine *machine, const Toolkit *toolkit, const Compiler *compiler,
                            const char *ccbin, bool may_compile) {
    /* Hide the other toolkits and compilers for now, so that the chooser must use this pair. */
    Facts real = machine->facts;
    machine->facts = (Facts){
        .processor = real.processor,
        .hints = &(ToolkitHints){.toolkit = toolkit, .pinned = true},
        .toolkits = real.toolkits,
        .driver = real.driver,
        .requested_compiler = compiler,
        .compilers = &(Compilers){0},
    };
    bool is_tried = make_trials(machine, ccbin, may_compile) && machine->facts.trials.count > 0;
    Trial last = is_tried ? LAST(machine->facts.trials) : (Trial){.result = TRIAL_INCONCLUSIVE};
    machine->facts = real;

    if (last.result == TRIAL_INCONCLUSIVE)
        return stated_compatibility(toolkit, compiler);
    return (MatrixCell){last.result == TRIAL_PASSED ? COMPATIBLE : INCOMPATIBLE, true,
                        last.error_summary};
}
