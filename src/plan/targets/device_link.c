#include "device_link.h"

LinkUnits link_units(const Planner *planner) {
    return planner->facts->link_units ? *planner->facts->link_units : (LinkUnits){0};
}

static const LinkUnit *first_unit_lacking(LinkUnits units, Arch arch) {
    EACH (const LinkUnit, unit, units)
        if (!gencode_for_gpu(unit->gencodes, KINDS_ALL, arch))
            return unit;
    return NULL;
}

bool link_inputs_support(const Planner *planner, Arch arch) {
    return !first_unit_lacking(link_units(planner), arch);
}

const char *link_object_lacking(const Planner *planner, Arch arch) {
    LinkUnits units = link_units(planner);
    EACH (const LinkUnit, unit, units)
        if (!unit->is_member && !gencode_for_gpu(unit->gencodes, KINDS_ALL, arch_plain(arch)))
            return unit->name;
    return NULL;
}

bool link_inputs_hold(const Planner *planner, Arch arch) {
    LinkUnits units = link_units(planner);
    EACH (const LinkUnit, unit, units)
        if (!strings_contain(gencodes_names(unit->gencodes), image_name(IMAGE_MACHINE_CODE, arch)))
            return false;
    return true;
}

bool plan_link_units(Planner *planner) {
    const Job *job = planner->job;
    Strings libraries = call_items(planner->call, ROLE_LIBRARY);
    Strings directories = call_items(planner->call, ROLE_LIBRARY_PATH);
    if (planner->facts->link_units || !job->links_device_code ||
        job->link_inputs.count + libraries.count == 0)
        return true;
    return ask_fact(planner->chooser, (Question){.kind = ASK_LINK_UNITS,
                                                 .files = job->link_inputs,
                                                 .libraries = libraries,
                                                 .library_directories = directories});
}

/* Adds each arch that some input was built for and that every input can be linked for. */
static void add_common_archs(const Planner *planner, LinkUnits units, ArchSupports *supports) {
    Archs named = {0};
    EACH (const LinkUnit, unit, units)
        EACH (const Gencode, gencode, unit->gencodes)
            archs_insert(&named, gencode->arch);
    EACH (const Arch, arch, named)
        if (archs_contain(planner->toolkit->archs, *arch) && !first_unit_lacking(units, *arch))
            PUSH(*supports, (ArchSupport){SUPPORTED_BY_MACHINE_CODE, *arch, false});
}

static Message lost_targets_warning(const LinkUnit *unit, Archs lost) {
    return message_warning(
        NVS_LINK_MISSES_TARGET,
        text_format("%s contains code only for %s, so its device code cannot be linked for %s",
                    unit->name, strings_phrase(gencodes_names(unit->gencodes), "and"),
                    archs_phrase(lost)),
        text_format("rebuild it with no architecture flag, or with -arch=sm_%s",
                    arch_text(lost.items[0])));
}

bool plan_link_targets(Planner *planner, ArchSupports *supports) {
    if (!plan_link_units(planner))
        return false;
    LinkUnits units = link_units(planner);
    ArchSupports kept = {0};
    Archs lost = {0};
    EACH (const ArchSupport, support, *supports) {
        if (first_unit_lacking(units, support->arch))
            archs_insert(&lost, support->arch);
        else
            PUSH(kept, *support);
    }
    if (lost.count == 0)
        return true;
    /* The user did not ask for the fallback targets, so losing one needs no warning. */
    bool is_fallback = planner->toolchain->spec.kind == TARGETS_FALLBACK;
    if (!is_fallback)
        PUSH(planner->chooser->decisions.messages,
             lost_targets_warning(first_unit_lacking(units, lost.items[0]), lost));

    /* Use the inputs' own archs if no target is left, or if the targets were only a fallback. If
     * they have none in common, keep the targets: only nvlink knows which members it needs. */
    if (kept.count == 0 || is_fallback)
        add_common_archs(planner, units, &kept);
    if (kept.count > 0)
        *supports = kept;
    return true;
}
