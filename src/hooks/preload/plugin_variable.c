/* Shows h5san's plugin folder to HDF5 alone.
 *
 * netCDF and many scripts use their own filter folders only if HDF5_PLUGIN_PATH is unset, and
 * others overwrite it. So Python, and code that uses HDF5, see the user's value; and libhdf5 gets
 * our folder in front of whatever that is by then. Shells and launchers keep our folder in the
 * variable, because what they start may not have this library. */
#include "hooks/preload/plugin_variable.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum reader {
    READER_OTHER,
    READER_USES_HDF5,
    READER_IS_HDF5
};

static char folder[PATH_MAX];

const char *own_folder(void)
{
    Dl_info self;

    /* We are h5san/preload/NAME. Another library's constructor may ask before ours has run. */
    if (!folder[0] && dladdr(folder, &self)) {
        const char *end = self.dli_fname + strlen(self.dli_fname);
        for (int slashes = 0; slashes < 2 && end > self.dli_fname;)
            slashes += *--end == '/';
        snprintf(folder, sizeof folder, "%.*s/plugin", (int)(end - self.dli_fname), self.dli_fname);
    }
    return folder;
}

size_t environment_find(char *const *environment, const char *name)
{
    size_t i = 0, length = strlen(name);

    while (environment[i] &&
           (strncmp(environment[i], name, length) != 0 || environment[i][length] != '='))
        i++;
    return i;
}

void find_next(const char *name, void *slot)
{
    void *address = dlsym(RTLD_NEXT, name);

    memcpy(slot, &address, sizeof address);
}

/* Allocators call getenv as they start, so this cannot ask the loader for the real one. */
static char *value_of(const char *name)
{
    char *entry = environ && *name ? environ[environment_find(environ, name)] : NULL;

    return entry ? entry + strlen(name) + 1 : NULL;
}

/* What getenv returns is never freed, so each different answer is kept once. Takes `string`. */
static char *interned(char *string)
{
    static _Atomic(struct answer {
        struct answer *next;
        char *string;
    } *) answers;

    for (struct answer *old = answers; string && old; old = old->next) {
        if (strcmp(old->string, string) == 0) {
            free(string);
            return old->string;
        }
    }
    struct answer *answer = string ? malloc(sizeof *answer) : NULL;
    if (answer) {
        *answer = (struct answer){answers, string};
        while (!atomic_compare_exchange_weak(&answers, &answer->next, answer))
            continue;
    }
    return string;
}

static char *users_value(void)
{
    char *value = value_of(PLUGIN_VARIABLE), *copy = value ? strdup(value) : NULL;

    if (!copy)
        return value;
    if (plugin_path_of_user(value, copy))
        return interned(copy);
    free(copy);
    return NULL;
}

static char *ours_before(const char *rest)
{
    char *joined;

    if (!rest || asprintf(&joined, "%s:%s", own_folder(), rest) < 0)
        return (char *)own_folder();
    return interned(joined);
}

/* A wheel's libhdf5 has a name of its own, so it is known by what it defines. */
static enum reader reader_at(const void *address)
{
    Dl_info caller, definer;
    void *module =
        dladdr(address, &caller) ? dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *function = module ? dlsym(module, "H5PLsize") : NULL;

    if (module)
        dlclose(module);
    dlerror();
    if (!function || !dladdr(function, &definer))
        return READER_OTHER;
    return definer.dli_fbase == caller.dli_fbase ? READER_IS_HDF5 : READER_USES_HDF5;
}

EXPORTED char *getenv(const char *name)
{
    if (strcmp(name, PLUGIN_VARIABLE) != 0)
        return value_of(name);
    const void *caller = __builtin_return_address(0);
    int saved = errno;
    enum reader reader = reader_at(caller);
    char *value = reader == READER_OTHER ? value_of(name) : users_value();

    if (reader == READER_IS_HDF5)
        value = ours_before(value ? value : plugin_path_built_in(caller));
    errno = saved;
    return value;
}

/* With another getenv in front of ours, HDF5 can learn of the folder only from the variable. */
static bool can_hide(void)
{
    Dl_info self, first;

    return (dlsym(RTLD_DEFAULT, "H5PLsize") || dlsym(RTLD_DEFAULT, "Py_GetVersion")) &&
           dladdr(folder, &self) && dladdr(dlsym(RTLD_DEFAULT, "getenv"), &first) &&
           self.dli_fbase == first.dli_fbase;
}

__attribute__((constructor)) static void adjust_variable(void)
{
    int saved = errno;
    /* bash has functions of these names, which do not work before its main. */
    int (*set)(const char *, const char *, int), (*unset)(const char *);
    const char *now = value_of(PLUGIN_VARIABLE), *wanted = now;

    find_next("setenv", &set);
    find_next("unsetenv", &unset);
    own_folder();
    if (can_hide())
        wanted = users_value();
    else if (value_of("HDF5_VOL_CONNECTOR") && !(now && strstr(now, OWN_PLUGIN_FOLDER)))
        wanted = ours_before(now);
    if (wanted != now && wanted)
        set(PLUGIN_VARIABLE, wanted, 1);
    else if (wanted != now)
        unset(PLUGIN_VARIABLE);
    dlerror();
    errno = saved;
}
