#include "choices.h"

bool ask_fact(Chooser *chooser, Question question) {
    question.toolkit = chooser->toolchain.toolkit;
    chooser->decisions.question = question;
    return false;
}

bool refuse_call(Chooser *chooser, MessageCode code, const char *text, const char *fix) {
    PUSH(chooser->decisions.messages, message_error(code, text, fix));
    return false;
}

bool record_choice(Chooser *chooser, Topic topic, const char *value, const char *reason,
                   const char *origin) {
    PUSH(chooser->decisions.choices, (Choice){topic, value, reason, origin});
    return true;
}

bool repair_is(const Chooser *chooser, Keyword mode) {
    return setting_is(chooser->settings, SETTING_BUILD_REPAIR, mode);
}

Choice choice_on(const Decisions *decisions, Topic topic) {
    EACH (const Choice, choice, decisions->choices)
        if (choice->topic == topic)
            return *choice;
    return (Choice){.topic = topic};
}

void warn_unrepaired(Chooser *chooser, MessageCode code, const char *text, const char *fix) {
    if (!repair_is(chooser, KEYWORD_OFF))
        PUSH(chooser->decisions.messages,
             message_warning(
                 code, text,
                 fix_with(fix, text_format("build.silence = NVS%03d hides this", (int)code))));
}

bool try_repair(Chooser *chooser, MessageCode code, const char *fault, const char *repair,
                const char *fix) {
    if (repair_is(chooser, KEYWORD_OFF))
        return false;
    if (repair_is(chooser, KEYWORD_STRICT))
        return refuse_call(
            chooser, code, fault,
            fix_with(fix, text_format("or set build.repair = on to allow %s", repair)));
    PUSH(chooser->decisions.messages,
         message_warning(code, text_format("%s; %s", fault, repair),
                         fix_with(fix, "build.repair = off disables this repair")));
    return true;
}

bool require_target_spec(Chooser *chooser, bool may_detect, TargetSpec *spec) {
    bool detects = may_detect && target_spec_needs_driver(chooser->settings);
    if (detects && !chooser->facts->driver)
        return ask_fact(chooser, (Question){.kind = ASK_DRIVER});
    *spec = target_spec_of(chooser->settings, detects ? chooser->facts->driver : NULL);
    return true;
}

void warn_no_alias(Chooser *chooser, const char *path) {
    warn_unrepaired(chooser, NVS_NO_ALIAS,
                    text_format("nvcc cannot open %s: it garbles some of those characters in this "
                                "system's code page, and the path has no plainer 8.3 name",
                                path),
                    "move it to an ASCII path, or map its directory to a drive with subst");
}

bool has_refused(const Chooser *chooser) {
    return messages_have_error(chooser->decisions.messages);
}

bool choose_toolchain(Chooser *chooser) {
    const ToolchainRequest *request = &chooser->request;
    chooser->toolchain.smoke.skipped = "nvcc does not report its version";
    if (!choose_toolkit(chooser) || !check_one_toolkit(chooser))
        return false;
    if (!(request->needs_host_compiler || request->needs_targets) ||
        !version_known(chooser->toolchain.toolkit->version))
        return true;
    return identify_requested_compiler(chooser) &&
           (!request->needs_targets ||
            (choose_gpu_targets(chooser) && choose_smoke_test(chooser))) &&
           (!request->needs_host_compiler || choose_host_compiler(chooser));
}
