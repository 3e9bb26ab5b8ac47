/* Preloaded, this fails h5san's own allocations and writes, and nobody else's.
 *
 * FAIL_ALLOCATION=N fails the Nth allocation, and FAIL_ALLOCATION=N+ all from there on.
 * COUNT_ALLOCATIONS=FILE writes their number at the end.
 * While DISK_IS_FULL is set, h5san can neither reserve room in a file nor write at an offset. */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CALLER __builtin_return_address(0)
#define FIND_NEXT(name)                                                                            \
    static __typeof__(name) *next;                                                                 \
    *(void **)&next = next ? *(void **)&next : dlsym(RTLD_NEXT, #name)

static long allocations;

static int holds(struct dl_phdr_info *module, size_t size, void *caller)
{
    (void)size;
    for (int i = 0; strstr(module->dlpi_name, "/libh5san.") && i < module->dlpi_phnum; i++)
        if ((size_t)caller - module->dlpi_addr - module->dlpi_phdr[i].p_vaddr <
            module->dlpi_phdr[i].p_memsz)
            return 1;
    return 0;
}

static bool memory_is_out(void *caller)
{
    if (!dl_iterate_phdr(holds, caller))
        return false;
    const char *setting = getenv("FAIL_ALLOCATION");
    char *rest = "";
    long first = setting ? strtol(setting, &rest, 10) : 0;
    if (*rest == '+' ? ++allocations < first : ++allocations != first)
        return false;
    errno = ENOMEM;
    return true;
}

static bool disk_is_full(void *caller)
{
    return getenv("DISK_IS_FULL") && dl_iterate_phdr(holds, caller);
}

void *malloc(size_t size)
{
    FIND_NEXT(malloc);
    return memory_is_out(CALLER) ? NULL : next(size);
}

void *calloc(size_t count, size_t size)
{
    FIND_NEXT(calloc);
    return memory_is_out(CALLER) ? NULL : next(count, size);
}

void *realloc(void *old, size_t size)
{
    FIND_NEXT(realloc);
    return memory_is_out(CALLER) ? NULL : next(old, size);
}

char *strdup(const char *string)
{
    FIND_NEXT(strdup);
    return memory_is_out(CALLER) ? NULL : next(string);
}

char *strndup(const char *string, size_t length)
{
    FIND_NEXT(strndup);
    return memory_is_out(CALLER) ? NULL : next(string, length);
}

int posix_fallocate64(int descriptor, off64_t offset, off64_t length)
{
    FIND_NEXT(posix_fallocate64);
    return disk_is_full(CALLER) ? ENOSPC : next(descriptor, offset, length);
}

ssize_t pwrite64(int descriptor, const void *data, size_t length, off64_t offset)
{
    FIND_NEXT(pwrite64);
    if (!disk_is_full(CALLER))
        return next(descriptor, data, length, offset);
    errno = ENOSPC;
    return -1;
}

__attribute__((destructor)) static void write_count(void)
{
    const char *path = getenv("COUNT_ALLOCATIONS");
    FILE *file = path ? fopen(path, "w") : NULL;

    if (file) {
        fprintf(file, "%ld\n", allocations);
        fclose(file);
    }
}
