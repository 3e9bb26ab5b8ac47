#include "symbol/libdw.h"

#include "base/system.h"

#include <dlfcn.h>

struct libdw dw;

bool libdw_load(void)
{
    static const struct {
        const char *name;
        void *slot;
    } functions[] = {
#define ROW(name) {#name, &dw.name},
        LIBDW_FUNCTIONS(ROW)};
    static bool loaded;

    if (loaded)
        return true;
    void *library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        library = dlopen(H5SAN_LIBDW_AT_BUILD, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < LENGTH(functions); i++)
        if (!library || !address_load(library, functions[i].name, functions[i].slot))
            return false;
    return loaded = true;
}
