#include "model/libraries.h"

#include "model/suppression_glob.h"

#include <string.h>
#include <unistd.h>

/* The headers that people copy into their trees, and where builds put what they download. */
static const char *const vendored[] = {
    "/highfive/", "/h5cpp/",           "/h5pp/",   "/h5xx/", "/include/c++/",
    "/_deps/",    "/vcpkg_installed/", "/.conan2/"};
static const char *const namespaces[] = {
    "HighFive::", "H5Easy::", "hdf5::", "h5::", "h5pp::", "H5::", "std::"};

static bool has_marker(const char *path, const char *end, const char *const *markers)
{
    struct text marker = {0};
    size_t length = (size_t)(end - path);
    bool found = !length || (strncmp(path, "/usr/local", length) == 0 &&
                             (length == strlen("/usr") || length == strlen("/usr/local")));

    for (; !found && *markers; markers++) {
        text_clear(&marker);
        text_format(&marker, "%.*s/%s", (int)length, path, *markers);
        found = access(text_string(&marker), F_OK) == 0;
    }
    text_free(&marker);
    return found;
}

/* A prefix is the system's, or a folder that a package manager or `make install` has marked. */
static bool is_in_prefix(const char *path)
{
    static const char *const of_programs[] = {"conda-meta", "pyvenv.cfg", NULL};
    static const char *const of_libraries[] = {"conda-meta",    ".spack",          "easybuild",
                                               "lib/cmake",     "lib64/cmake",     "share/cmake",
                                               "lib/pkgconfig", "lib64/pkgconfig", NULL};

    for (const char *at = path; (at = strchr(at, '/')); at++) {
        bool holds_libraries = string_starts(at, "/lib/") || string_starts(at, "/lib64/") ||
                               string_starts(at, "/include/");
        if (holds_libraries ? has_marker(path, at, of_libraries)
                            : string_starts(at, "/bin/") && !strstr(at, "/../") &&
                                  has_marker(path, at, of_programs))
            return true;
    }
    return false;
}

/* A project may itself be called highfive, so only headers count there. */
static const char *vendored_part(const char *path)
{
    const char *suffix = strrchr(path_base(path), '.');

    for (size_t i = 0; i < LENGTH(vendored); i++) {
        const char *part = strstr(path, vendored[i]);
        if (part &&
            (vendored[i][1] != 'h' || !suffix || suffix[1] == 'h' || strstr(path, "/src/h5cpp/")))
            return part;
    }
    return NULL;
}

static const char *package_part(const char *path)
{
    const char *part = strstr(path, "/site-packages/");

    part = part ? part : strstr(path, "/dist-packages/");
    return part ? part + strlen("/site-packages/") : NULL;
}

static bool is_installed(const char *path)
{
    const char *package = package_part(path);

    /* Who runs a package's tests wants their lines. */
    if (package)
        return !strstr(package, "/tests/");
    return vendored_part(path) || (path[0] == '/' && is_in_prefix(path));
}

/* An item names a file, a folder or a file without its suffixes. */
static bool item_matches(const char *item, size_t length, const char *path)
{
    static const char *const endings[] = {"", "/", ".*"};
    struct text glob = {0};
    bool found = false;

    for (size_t i = 0; length && !found && i < LENGTH(endings); i++) {
        text_clear(&glob);
        text_format(&glob, "%.*s%s", (int)length, item, endings[i]);
        found = glob_matches_path(text_string(&glob), path);
    }
    text_free(&glob);
    return found;
}

bool is_library_path(const char *path, const char *option, bool is_known)
{
    bool is_library = is_known || (path && is_installed(path));

    for (const char *item = option; path && item && *(item += strspn(item, ", "));) {
        size_t length = strcspn(item, ","), is_own = *item == '-';
        while (item[length - 1] == ' ')
            length--;
        if (item_matches(item + is_own, length - is_own, path))
            is_library = !is_own;
        item += length;
    }
    return is_library;
}

static bool is_in_library_namespace(const char *function)
{
    for (size_t i = 0; function && i < LENGTH(namespaces); i++)
        if (string_starts(function, namespaces[i]))
            return true;
    return false;
}

void libraries_judge(struct location *frame, const char *option)
{
    const char *module = frame->module;

    for (; frame; frame = frame->inlined_into)
        frame->is_library = is_library_path(
            frame->file ? frame->file : module, option,
            frame->is_library || (!frame->file && is_in_library_namespace(frame->qualified)));
}

const char *library_entry(const struct location *place)
{
    const char *entry = NULL;

    for (struct stack_walk walk = {place}; place && stack_next(&walk) && walk.frame->is_library;)
        if (walk.frame->function && !string_starts(walk.frame->function, "__Pyx_"))
            entry = walk.frame->function;
    return entry;
}

void library_name(struct text *out, const struct location *frame)
{
    const char *path = frame->file ? frame->file : frame->module ? frame->module : "?";
    const char *name = package_part(frame->module ? frame->module : path);
    const char *part = vendored_part(path), *included = strstr(path, "/include/");

    if (name && frame->module && strstr(name, ".libs/"))
        name = path_base(name);
    else if (!name && !frame->module && (path[0] == '<' || strstr(path, "/python3.")))
        name = "Python";
    else if (!name && strstr(path, "/c++/"))
        name = "the C++ library";
    else if (!name && part && part[1] == 'h')
        name = part + 1;
    else if (!name && frame->module && string_starts(path_base(frame->module), "libhdf5"))
        name = path_base(frame->module);
    else if (!name && included)
        name = included + strlen("/include/");
    else if (!name && !frame->file && is_in_library_namespace(frame->qualified))
        name = frame->qualified;
    else if (!name)
        name = path_base(frame->module && strstr(frame->module, ".so") ? frame->module : path);
    text_append(out, name, strcspn(name, string_starts(name, "lib") ? ".-" : "/.:"));
}
