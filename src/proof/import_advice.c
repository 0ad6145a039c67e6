#include "import_advice.h"

#include "os/files.h"
#include "os/loader.h"
#include "os/search.h"
#include "os/system.h"
#include "proof/signature.h"
#include "toolchain/pytorch.h"

#include <string.h>

#define REBUILD                                                                                    \
    "build it again in this environment, with pip's --no-build-isolation and --no-cache-dir"

/* The symbol's own namespace decides, because any function may take a tensor. */
bool is_pytorch_symbol(const char *symbol) {
    return text_starts_with(symbol, "_Z")
               ? text_matches_any(symbol + strspn(symbol, "_ZNKROTVISG"),
                                  "3c10* 2at#* 5torch* 6caffe2* 8pybind11*type_casterIN2at* #THP* "
                                  "##THP*")
               : text_matches_any(symbol, "aoti_torch_* THP*");
}

const char *copy_in_environment(const Python *python, const char *library) {
    const char *copy = NULL;
    EACH_STRING (depth, STRINGS("", "*/", "*/*/", "*/*/lib*/"))
        if (!copy)
            copy = find_in_environment(python, text_format("%s%s", depth, os_path_name(library)));
    return copy;
}

static const char *readable(const char *symbol) {
    const char *plain = demangle(symbol);
    return plain ? plain : symbol;
}

/* "ops/_C.so will not load: it needs", or "...: its libhelper.so needs". */
static const char *needs(const char *subject, const LinkFault *fault) {
    const char *name = os_path_name(fault->file->path);
    return text_format("%s will not load: %s needs", subject,
                       text_equal(name, os_path_name(subject)) ? "it" : name);
}

static const char *advise_matching_build(const PyTorch *pytorch) {
    return text_format(
        "install a build of it for PyTorch %s%s, or " REBUILD, pytorch->version,
        version_known(pytorch->cuda) ? text_format(" and CUDA %d", pytorch->cuda.major) : "");
}

static const char *copy_on_machine(const Python *python, const char *library) {
    const char *copy = copy_in_environment(python, library);
    Strings directories = search_expand(STRINGS("$CUDA_HOME/lib*", "/usr/local/cuda*/lib64"));
    EACH_STRING (directory, path_directories())
        strings_extend(&directories, search_under(os_path_parent(directory), "lib*"));
    return copy ? copy : first_file(directories, STRINGS(library));
}

static Message explain_library(const Python *python, const LinkMap *map, const char *subject,
                               const LinkFault *fault) {
    const char *text = text_format("%s %s", needs(subject, fault), fault->name);
    const PyTorch *pytorch = python->pytorch;
    bool is_pytorchs = text_matches_any(fault->name, PYTORCH_LIBRARIES);
    if (is_pytorchs && !pytorch)
        return message_error(NVS_IMPORT_NEEDS_LIBRARY,
                             text_format("%s, but %s has no PyTorch", text, python->interpreter),
                             "install the PyTorch that it was built for");
    const char *runtime = text_after(fault->name, "libcudart.so.");
    bool is_other_cuda = runtime && pytorch && mapped_file_named(map->files, "libc10.so") &&
                         text_number(runtime) != pytorch->cuda.major;
    const char *copy = copy_on_machine(python, fault->name);
    if (is_other_cuda || (is_pytorchs && !copy))
        return message_error(
            NVS_IMPORT_NEEDS_LIBRARY,
            text_format("%s, so it was built for another PyTorch; %s", text,
                        cuda_pytorch(python)
                            ? pytorch_phrase(pytorch)
                            : text_format("PyTorch %s is built without CUDA", pytorch->version)),
            advise_matching_build(pytorch));

    const SharedObject *object = copy ? shared_object_read(copy, false) : NULL;
    if (!object || object->machine != fault->file->object->machine)
        return message_error(
            NVS_IMPORT_NEEDS_LIBRARY, text_format("%s, which was not found", text),
            text_format("install the package that has %s, or add its directory to LD_LIBRARY_PATH",
                        fault->name));
    return message_error(
        NVS_IMPORT_NEEDS_LIBRARY,
        text_format("%s, which is in %s, where the loader does not look", text,
                    os_path_parent(copy)),
        text_format("link it with an rpath to that directory, or " RUN
                    "export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}%s",
                    text_quote(os_path_parent(copy))));
}

static const char *copy_with_version(const Python *python, const LinkMap *map,
                                     const LinkFault *fault) {
    const char *name = os_path_name(fault->provider->name);
    const MappedFile *own = link_map_search(map, fault->file, name);
    Strings paths = own ? STRINGS(own->path) : (Strings){0};
    strings_extend(&paths, os_known_libraries());
    PUSH(paths,
         text_format("%s/lib/%s", os_path_parent(os_path_parent(python->interpreter)), name));
    EACH_STRING (path, paths) {
        const SharedObject *object =
            text_equal(os_path_name(path), name) ? shared_object_read(path, true) : NULL;
        if (object && object->machine == fault->file->object->machine &&
            strings_contain(object->versions, fault->name) && !strpbrk(path, ": "))
            return path;
    }
    return NULL;
}

static Message explain_version(const Python *python, const LinkMap *map, const char *subject,
                               const LinkFault *fault) {
    const char *path = os_real_path(fault->provider->path);
    const char *name = os_path_name(fault->provider->name);
    const char *prefix = os_path_parent(os_path_parent(path ? path : name));
    bool is_glibc = text_starts_with(fault->name, "GLIBC_");
    const char *fix = text_format("install a newer %s, or build it again with this system's "
                                  "default compiler",
                                  name);
    if (is_glibc)
        fix = "install a build of it for an older glibc, or build it on this system";
    else if (text_equal(name, "libstdc++.so.6") &&
             os_file_kind(os_path_join(prefix, "conda-meta")) == FILE_DIRECTORY)
        fix = text_format("update the libstdcxx-ng package of the conda environment %s, from "
                          "conda-forge",
                          prefix);
    const char *newer = is_glibc ? NULL : copy_with_version(python, map, fault);
    if (newer)
        fix = text_format("%s; or " RUN "export LD_PRELOAD=%s${LD_PRELOAD:+:$LD_PRELOAD}", fix,
                          text_quote(newer));
    return message_error(NVS_IMPORT_NEEDS_VERSION,
                         text_format("%s %s, but the %s that Python loads is too old for that: %s",
                                     needs(subject, fault), fault->name, name, path ? path : name),
                         fix);
}

/* The value of _GLIBCXX_USE_CXX11_ABI that these symbols show, or -1. "Ss" is the old string. */
static int string_abi_of(Strings symbols) {
    int abi = -1;
    EACH_STRING (symbol, symbols) {
        if (text_matches_any(symbol, "_ZNSs* _ZNKSs* _Z*RKSs* _Z*ESs*"))
            return 0;
        if (strstr(symbol, "cxx11"))
            abi = 1;
    }
    return abi;
}

static Message explain_symbol(const Python *python, const LinkMap *map, const char *subject,
                              const LinkFault *fault) {
    const char *text = text_format("%s %s", needs(subject, fault), readable(fault->name));
    const MappedFile *unlinked = mapped_file_defining(map->files, fault->name);
    if (unlinked)
        return message_error(NVS_IMPORT_NEEDS_SYMBOL,
                             text_format("%s, but is not linked with %s, which defines it", text,
                                         os_path_name(unlinked->path)),
                             text_format("link it with %s", unlinked->path));
    const MappedFile *c10 = mapped_file_named(map->files, "libc10.so");
    if (!c10 || !c10->object || !python->pytorch || !is_pytorch_symbol(fault->name))
        return message_error(
            NVS_IMPORT_NEEDS_SYMBOL, text_format("%s, which none of its libraries defines", text),
            "link it with the file or library that defines this, or install the releases of its "
            "libraries that it was built with");

    const PyTorch *pytorch = python->pytorch;
    int abi = string_abi_of(fault->file->object->undefined);
    int pytorch_abi = string_abi_of(c10->object->undefined);
    if (abi >= 0 && pytorch_abi >= 0 && abi != pytorch_abi)
        return message_error(NVS_IMPORT_NEEDS_SYMBOL,
                             text_format("%s, because it was built for the other C++ ABI: it has "
                                         "_GLIBCXX_USE_CXX11_ABI=%d, and PyTorch %s has %d",
                                         text, abi, pytorch->version, pytorch_abi),
                             text_format("%s, and with -D_GLIBCXX_USE_CXX11_ABI=%d",
                                         advise_matching_build(pytorch), pytorch_abi));
    return message_error(
        NVS_IMPORT_NEEDS_SYMBOL,
        text_format("%s, which PyTorch %s lacks, so it was built for another PyTorch", text,
                    pytorch->version),
        advise_matching_build(pytorch));
}

Message explain_link_fault(const Python *python, const LinkMap *map, const char *subject,
                           const LinkFault *fault) {
    if (fault->kind == LINK_FAULT_LIBRARY)
        return explain_library(python, map, subject, fault);
    return (fault->kind == LINK_FAULT_VERSION ? explain_version : explain_symbol)(python, map,
                                                                                  subject, fault);
}

static Message shadowing_error(const char *problem, const char *path, Strings harmless) {
    return message_error(
        NVS_LIBRARY_SHADOWED,
        text_format("%s, because LD_LIBRARY_PATH puts %s before the right one", problem, path),
        text_format("take that directory out of LD_LIBRARY_PATH; " RUN "%s",
                    harmless.count > 0 ? text_format("export LD_LIBRARY_PATH=%s",
                                                     text_quote(os_join_path_list(harmless)))
                                       : "unset LD_LIBRARY_PATH"));
}

Message explain_shadowing(const char *subject, const LinkFault *fault, const MappedFile *shadow,
                          Strings harmless) {
    return shadowing_error(
        text_format("%s %s and does not find it", needs(subject, fault), readable(fault->name)),
        shadow->path, harmless);
}

/* The release in a name such as libcudnn_graph.so.9.1.0. */
static Version release_of_library(const char *path) {
    const char *real = os_real_path(path);
    const char *number = real ? text_after_first(os_path_name(real), ".so.") : NULL;
    return version_read(number && strchr(number, '.') ? number : NULL);
}

Message check_cudnn_parts(const PythonProcess *process) {
    const LinkMap *map = &process->with_pytorch;
    const char *wheel = find_in_environment(
        process->python, text_format("nvidia_cudnn_cu%d-*", process->python->pytorch->cuda.major));
    Version own = version_read(wheel ? text_after_first(os_path_name(wheel), "-") : NULL);
    const MappedFile *cudnn =
        mapped_file_named(map->files, text_format("libcudnn.so.%d", own.major));
    const char *name = text_format("libcudnn_graph.so.%d", own.major);
    const MappedFile *part = cudnn && cudnn->object && !mapped_file_named(map->files, name)
                                 ? link_map_search(map, cudnn, name)
                                 : NULL;
    Version found = part ? release_of_library(part->path) : (Version){0, 0};
    Strings harmless = {0};
    EACH_STRING (directory, map->library_path)
        if (!version_known(release_of_library(os_path_join(directory, name))))
            PUSH(harmless, directory);
    if (!part || !version_known(found) || version_compare(found, own) >= 0 ||
        harmless.count == map->library_path.count)
        return (Message){.text = NULL};
    return shadowing_error(text_format("PyTorch %s comes with cuDNN %s, but will fail when it gets "
                                       "cuDNN %s instead",
                                       process->python->pytorch->version, version_text(own),
                                       version_text(found)),
                           part->path, harmless);
}
