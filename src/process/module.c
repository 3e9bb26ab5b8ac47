#include "process/module.h"

#include "base/system.h"
#include "base/table.h"
#include "process/siblings.h"
#include "symbol/symbol.h"

#include <limits.h>
#include <unistd.h>

struct search {
    uintptr_t address;
    struct module *module;
};

static const char *program_path(void)
{
    static char path[PATH_MAX];

    if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return "program";
    return path;
}

struct module module_from(const struct dl_phdr_info *info)
{
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            start = smaller(start, info->dlpi_addr + segment->p_vaddr);
            end = larger(end, info->dlpi_addr + segment->p_vaddr + segment->p_memsz);
        }
    }
    bool is_program = !info->dlpi_name[0];
    return (struct module){is_program ? program_path() : info->dlpi_name,
                           info->dlpi_addr,
                           start,
                           end,
                           info->dlpi_phdr,
                           info->dlpi_phnum,
                           is_program};
}

static int look_at(struct dl_phdr_info *info, size_t size, void *data)
{
    const struct search *search = data;
    struct module module = module_from(info);

    (void)size;
    if (search->address < module.start || search->address >= module.end)
        return 0;
    *search->module = module;
    return 1;
}

bool module_at(const void *address, struct module *module)
{
    return dl_iterate_phdr(look_at, &(struct search){(uintptr_t)address, module});
}

bool module_is_own(const struct module *module)
{
    static const char here;

    for (unsigned i = 0; i < siblings_count(); i++)
        if (siblings->members[i].start == module->start)
            return true;
    return module_contains(module, &here);
}

bool module_is_preloaded(const struct module *module)
{
    const char *name = path_base(module->path), *list = getenv("LD_PRELOAD");

    for (const char *at = list; at && *name && (at = strstr(at, name)); at++)
        if ((at == list || strchr("/: ", at[-1])) && strchr(": ", at[strlen(name)]))
            return !module->is_program;
    return false;
}

static int read_counts(struct dl_phdr_info *info, size_t size, void *data)
{
    uint64_t *counts = data;

    (void)size;
    counts[0] = info->dlpi_adds;
    counts[1] = info->dlpi_subs;
    return 1;
}

uint64_t modules_loaded(void)
{
    uint64_t counts[2] = {0};

    dl_iterate_phdr(read_counts, counts);
    return counts[0];
}

uint64_t modules_unloaded(void)
{
    uint64_t counts[2] = {0};

    dl_iterate_phdr(read_counts, counts);
    return counts[1];
}

static const char *segment_start(const struct module *module, const ElfW(Phdr) * segment)
{
    return (const char *)(module->bias + segment->p_vaddr); // NOLINT(performance-no-int-to-ptr)
}

static size_t find_build_id(const struct module *module, const unsigned char **id)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const char *at = segment_start(module, segment), *end = at + segment->p_memsz;
        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) < end) {
            const ElfW(Nhdr) *note = (const void *)at;
            const char *name = at + sizeof *note, *content = name + ((note->n_namesz + 3) & ~3U);
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && !strcmp(name, "GNU")) {
                *id = (const unsigned char *)content;
                return note->n_descsz;
            }
            at = content + ((note->n_descsz + 3) & ~3U);
        }
    }
    return 0;
}

void module_locate(const void *address, struct location *location)
{
    struct module module;
    struct text path = {0}, build = {0};
    const unsigned char *id = NULL;

    location->offset = (uintptr_t)address;
    if (!module_at(address, &module))
        return;
    size_t length = find_build_id(&module, &id);
    path_absolute(&path, module.path);
    symbol_build(&build, text_string(&path), id, length);
    location->offset -= module.bias;
    location->module = text_take(&path);
    location->build = text_take(&build);
}
