#include "hooks/api/allocations.h"

#include "process/heap.h"
#include "process/host.h"
#include "process/mpi.h"
#include "process/slots.h"

#include <string.h>

static bool makes_no_buffers(const struct module *module)
{
    const char *name = path_base(module->path);

    return !module->is_program &&
           (host_is(module) || mpi_is_module(module) || string_starts(name, "libmca_") ||
            string_starts(name, "libopen-pal."));
}

static bool wants(const char *name, const struct module *caller)
{
    return (strcmp(name, "malloc") == 0 || strcmp(name, "calloc") == 0) && makes_no_buffers(caller);
}

static any_function *wrap(const char *name, void *target)
{
    struct module preload;

    if (!module_at(heap_map, &preload) || !module_contains(&preload, target))
        return NULL;
    return name[0] == 'm' ? (any_function *)heap_map->unlisted_malloc
                          : (any_function *)heap_map->unlisted_calloc;
}

void allocations_redirect(void)
{
    static struct redirection allocations = {wants, wrap, makes_no_buffers};

    if (heap_map->is_tracking)
        slots_redirect(&allocations);
}
