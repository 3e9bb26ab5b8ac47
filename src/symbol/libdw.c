#include "symbol/libdw.h"

#include "base/system.h"

#include <dlfcn.h>

struct libdw dw;
static bool tried, loaded;

bool libdw_load(void)
{
    static const struct {
        const char *name;
        void *slot;
    } functions[] = {
#define ROW(name) {#name, &dw.name},
        LIBDW_FUNCTIONS(ROW)};

    if (loaded)
        return true;
    tried = true;
    void *library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        library = dlopen(H5SAN_LIBDW_AT_BUILD, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < LENGTH(functions); i++)
        if (!library || !address_load(library, functions[i].name, functions[i].slot))
            return false;
    return loaded = true;
}

bool libdw_is_missing(void)
{
    return tried && !loaded;
}

const char *libdw_lines_hint(void)
{
    return libdw_is_missing() ? "install elfutils' libdw.so.1 to see source lines of compiled code"
                              : "compile with -g to see source lines";
}
