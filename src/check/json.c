/* The members that a search adds to the JSON of `check`. */
#include "check/python_packages.h"

static json_t *json_of_verdict(const Target *target, const PackageVerdict *verdict) {
    return json_pack("{s:s, s:s, s:b, s:o, s:o, s:o}",                       //
                     "target", image_name(IMAGE_MACHINE_CODE, target->arch), //
                     "verdict", fit_name(verdict->fit),                      //
                     "by_design", verdict->is_by_design,                     //
                     "libraries", json_of_strings(verdict->libraries),       //
                     "reason", json_of_text(verdict->reason),                //
                     "fix", json_of_text(verdict->fix));
}

static json_t *json_of_package(const CheckedPackage *package, Targets targets) {
    static const char *const sources[] = {
        [SOURCE_FOLDER] = "folder", [SOURCE_WHEEL] = "wheel", [SOURCE_INSTALLED] = "installed"};
    json_t *files = json_array();
    EACH (const FileFindings *, file, package->files)
        json_array_append_new(files, json_of_text((*file)->code.path));
    json_t *verdicts = json_array();
    for (size_t i = 0; i < targets.count; i++)
        json_array_append_new(verdicts,
                              json_of_verdict(&targets.items[i], &package->verdicts.items[i]));
    const Owner *owner = &package->owner;
    return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o}",        //
                     "name", json_of_text(owner->name),       //
                     "version", json_of_text(owner->version), //
                     "kind", sources[owner->source],          //
                     "path", json_of_text(owner->path),       //
                     "files", files, "targets", verdicts);
}

json_t *json_of_packages(const PackageReport *report) {
    json_t *packages = json_array();
    EACH (const CheckedPackage, package, report->packages)
        json_array_append_new(packages, json_of_package(package, report->targets));
    return packages;
}

json_t *json_of_rpaths(FoundFiles found) {
    json_t *rpaths = json_array();
    EACH (const FoundFile, file, found)
        if (file->stray_rpath.count > 0)
            json_array_append_new(rpaths,
                                  json_pack("{s:o, s:o}", "path", json_of_text(file->path),
                                            "directories", json_of_strings(file->stray_rpath)));
    return rpaths;
}
