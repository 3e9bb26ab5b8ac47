/* The executable and the libraries loaded into this process. */
#ifndef H5SAN_PROCESS_MODULE_H
#define H5SAN_PROCESS_MODULE_H

#include "model/location.h"

#include <link.h>

struct module {
    const char *path; /* valid while the module is loaded */
    uintptr_t bias, start, end;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    bool is_program;
};

bool module_at(const void *address, struct module *module);

struct module module_from(const struct dl_phdr_info *info);

static inline bool module_contains(const struct module *module, const void *address)
{
    return (uintptr_t)address >= module->start && (uintptr_t)address < module->end;
}

/* Whether it is this or another instance of libh5san. */
bool module_is_own(const struct module *module);

/* Whether LD_PRELOAD names it. */
bool module_is_preloaded(const struct module *module);

uint64_t modules_loaded(void);

/* How many modules have been unloaded so far. Others may have taken their addresses. */
uint64_t modules_unloaded(void);

/* Sets the module, build and offset of `location` for the code at `address`. */
void module_locate(const void *address, struct location *location);

#endif
