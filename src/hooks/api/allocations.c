#include "hooks/api/allocations.h"

#include "process/heap.h"
#include "process/host.h"
#include "process/mpi.h"
#include "process/slots.h"

#include <stdio.h>
#include <string.h>

static bool makes_no_buffers(const struct module *module)
{
    const char *name = path_base(module->path);

    return !module->is_program &&
           (host_is(module) || mpi_is_module(module) || string_starts(name, "libmca_") ||
            string_starts(name, "libopen-pal."));
}

/* The C library's strings would count as the program's, and each frame of an error has some. */
static char *unlisted_strdup(const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = heap_map->unlisted_malloc(size);

    return copy ? memcpy(copy, string, size) : NULL;
}

static int unlisted_vasprintf(char **out, const char *format, va_list arguments)
{
    char brief[256];
    va_list again;

    va_copy(again, arguments);
    int length = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if (length < 0 || !(*out = heap_map->unlisted_malloc(length + 1U)))
        return -1;
    if ((size_t)length >= sizeof brief)
        return vsnprintf(*out, length + 1U, format, arguments);
    memcpy(*out, brief, length + 1U);
    return length;
}

static int unlisted_vasprintf_chk(char **out, int strictness, const char *format, va_list arguments)
{
    (void)strictness;
    return unlisted_vasprintf(out, format, arguments);
}

static any_function *allocator_named(const char *name)
{
    if (strcmp(name, "malloc") == 0)
        return (any_function *)heap_map->unlisted_malloc;
    return strcmp(name, "calloc") == 0 ? (any_function *)heap_map->unlisted_calloc : NULL;
}

static any_function *string_maker_named(const char *name)
{
    if (strcmp(name, "strdup") == 0 || strcmp(name, "__strdup") == 0)
        return (any_function *)unlisted_strdup;
    if (strcmp(name, "vasprintf") == 0)
        return (any_function *)unlisted_vasprintf;
    return strcmp(name, "__vasprintf_chk") == 0 ? (any_function *)unlisted_vasprintf_chk : NULL;
}

static bool wants(const char *name, const struct module *caller)
{
    return (allocator_named(name) || string_maker_named(name)) && makes_no_buffers(caller);
}

/* A function that some other tool has taken over stays that tool's. */
static any_function *wrap(const char *name, void *target)
{
    struct module owner;

    if (!module_at(target, &owner))
        return NULL;
    if (module_contains(&owner, heap_map))
        return allocator_named(name);
    return string_starts(path_base(owner.path), "libc.so") ? string_maker_named(name) : NULL;
}

void allocations_redirect(uint64_t loads)
{
    static struct redirection allocations = {wants, wrap, makes_no_buffers};

    if (heap_map->is_tracking)
        slots_redirect(&allocations, loads);
}
