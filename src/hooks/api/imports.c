#include "hooks/api/imports.h"

#include "process/python.h"
#include "process/site.h"
#include "process/slots.h"
#include "runtime/session.h"

static void *(*real_dlsym)(void *, const char *);

/* Python looks up an extension's entry between loading and running it. A wrapper of dlopen would
 * change where libraries are searched for. */
static void *wrap_dlsym(void *handle, const char *name)
{
    if ((string_starts(name, "PyInit_") || string_starts(name, "PyModExport_")) &&
        session_enter()) {
        site_on_new_code();
        session_leave();
    }
    return real_dlsym(handle, name);
}

static bool wants(const char *name, const struct module *caller)
{
    return strcmp(name, "dlsym") == 0 && python_is_in(caller);
}

static any_function *wrap(const char *name, void *target)
{
    (void)name;
    memcpy(&real_dlsym, &target, sizeof target);
    return (any_function *)wrap_dlsym;
}

int imports_watch(uint64_t loads)
{
    static struct redirection lookups = {wants, wrap};

    return lookups.loads || !python_is_present() ? 0 : slots_redirect(&lookups, loads);
}
