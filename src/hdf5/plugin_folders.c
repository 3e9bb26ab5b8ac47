#include "hdf5/plugin_folders.h"

#include "base/plugin_path.h"
#include "h5san.h"
#include "hdf5/guard.h"
#include "process/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The caller frees it. */
static char *folder_at(unsigned index)
{
    ssize_t length = h5()->PLget(index, NULL, 0);
    char *folder = length > 0 ? calloc((size_t)length + 1, 1) : NULL;

    if (folder)
        h5()->PLget(index, folder, (size_t)length + 1);
    return folder;
}

static bool folder_ends(unsigned index, const char *suffix)
{
    char *folder = folder_at(index);
    bool ends = folder && string_ends(folder, suffix);

    free(folder);
    return ends;
}

bool plugin_defaults_are_hidden(void)
{
    /* The preloaded getenv would look up its caller, which is slow for every open. */
    const char *value = secure_getenv(PLUGIN_VARIABLE);
    char *rest = string_copy(value);
    bool hidden = rest && !plugin_path_of_user(value, rest);

    free(rest);
    return hidden;
}

static void add_folders(struct text *folders, const char *more)
{
    if (more)
        text_format(folders, "%s:", more);
}

static int add_defaults_of_netcdf(struct dl_phdr_info *module, size_t size, void *folders)
{
    const char *package = strstr(module->dlpi_name, "netCDF4/_netCDF4.");
    struct text bundle = {0};

    (void)size;
    if (string_starts(path_base(module->dlpi_name), "libnetcdf"))
        add_folders(folders, plugin_path_built_in(module->dlpi_phdr));
    if (package)
        text_format(&bundle, "%.*s" NETCDF4_BUNDLE, (int)(package - module->dlpi_name),
                    module->dlpi_name);
    if (bundle.length && !bundle.failed && access(bundle.data, F_OK) == 0) {
        *strrchr(bundle.data, '/') = '\0';
        add_folders(folders, bundle.data);
    }
    text_free(&bundle);
    return 0;
}

static void restore(void)
{
    struct text folders = {0};
    unsigned count = 0, place = 1;

    if (h5()->PLsize(&count) < 0 || !count ||
        !folder_ends(count - 1, count == 1 ? OWN_PLUGIN_FOLDER : END_OF_DEFAULTS))
        return;
    dl_iterate_phdr(add_defaults_of_netcdf, &folders);
    add_folders(&folders, plugin_path_built_in(native));
    /* These go before the folders that `h5san env` could only guess. */
    for (char *rest = folders.data, *folder; (folder = strsep(&rest, ":"));)
        if (*folder && (count == 1 ? h5()->PLappend(folder) : h5()->PLinsert(folder, place)) >= 0)
            place++;
    if (count > 1)
        h5()->PLremove(count + place - 2);
    text_free(&folders);
}

void plugin_defaults_restore(void)
{

    if (!plugin_defaults_are_hidden())
        return;
    restore();
}

void plugin_folders_settle(void)
{
    const char *value = getenv(PLUGIN_VARIABLE);

    if (!(value && strstr(value, OWN_PLUGIN_FOLDER)) && dlsym(RTLD_DEFAULT, "Py_GetVersion") &&
        folder_ends(0, OWN_PLUGIN_FOLDER))
        h5()->PLremove(0);
    plugin_defaults_restore();
}

void plugin_folders_list(struct text *out)
{
    struct text seen = {0}, entry = {0};
    unsigned count = 0;

    h5()->PLsize(&count);
    for (unsigned i = 0; i < count; i++) {
        char *folder = folder_at(i);
        text_clear(&entry);
        text_format(&entry, ":%s:", folder ? folder : "");
        if (folder && !strstr(folder, OWN_PLUGIN_FOLDER) &&
            !strstr(text_string(&seen), text_string(&entry))) {
            text_separate(out, ", ");
            text_add(out, folder);
            text_add(&seen, text_string(&entry));
        }
        free(folder);
    }
    text_free(&entry);
    text_free(&seen);
}

const void *plugin_stand_in_for(const void *caller)
{
    /* No Zarr codec has this number, which is from the range for tests, so NCZarr drops it. */
    static const H5Z_class2_t nothing = {H5Z_CLASS_T_VERS, H5SAN_VALUE, .name = H5SAN_NAME};
    struct module module;

    if (!module_at(caller, &module) || !string_starts(path_base(module.path), "libnetcdf"))
        return NULL;
    return library_is_within(&module) ? NULL : &nothing;
}
