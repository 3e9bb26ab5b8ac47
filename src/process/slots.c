#include "process/slots.h"

#include "base/table.h"
#include "process/machine_code.h"
#include "process/siblings.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined __x86_64__ && defined __LP64__
#define CALL_SLOT R_X86_64_JUMP_SLOT
#define DATA_SLOT R_X86_64_GLOB_DAT
#define POINTER R_X86_64_64
#elif defined __aarch64__
#define CALL_SLOT R_AARCH64_JUMP_SLOT
#define DATA_SLOT R_AARCH64_GLOB_DAT
#define POINTER R_AARCH64_ABS64
#endif

#ifdef CALL_SLOT
struct slot {
    void **address;
    const char *name, *version;
    bool is_data, is_read;
    any_function *wrapper;
};

/* What a module's dynamic section says. */
struct linkage {
    struct module module;
    uintptr_t values[DT_NUM], symbol_versions, needed_versions, relative_count;
    struct slot *slots;
    size_t slot_count;
};

struct candidates {
    struct redirection *redirection;
    struct candidate {
        char *path;
        uintptr_t start;
    } * items;
    size_t count;
};

static void *at(uintptr_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

/* The loader adds the bias to some entries, and not in a dynamic section that is read-only. */
static void *table_at(const struct linkage *linkage, uintptr_t value)
{
    return at(value && value < linkage->module.start ? value + linkage->module.bias : value);
}

static const ElfW(Phdr) * segment_of_type(const struct module *module, unsigned type)
{
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == type)
            return &module->segments[i];
    return NULL;
}

static const char *version_of(const struct linkage *linkage, size_t symbol)
{
    const ElfW(Half) *indexes = table_at(linkage, linkage->symbol_versions);
    const char *strings = table_at(linkage, linkage->values[DT_STRTAB]);

    for (const ElfW(Verneed) *file = indexes ? table_at(linkage, linkage->needed_versions) : NULL;
         file; file = file->vn_next ? at((uintptr_t)file + file->vn_next) : NULL)
        for (const ElfW(Vernaux) *version = at((uintptr_t)file + file->vn_aux); version;
             version = version->vna_next ? at((uintptr_t)version + version->vna_next) : NULL)
            if (version->vna_other == (indexes[symbol] & 0x7fff))
                return strings + version->vna_name;
    return NULL;
}

static void collect(struct linkage *linkage, const struct redirection *redirection, int table,
                    int size, size_t first)
{
    const ElfW(Rela) *relocations = table_at(linkage, linkage->values[table]);
    const ElfW(Sym) *symbols = table_at(linkage, linkage->values[DT_SYMTAB]);
    const char *strings = table_at(linkage, linkage->values[DT_STRTAB]);

    for (size_t i = first; relocations && i < linkage->values[size] / sizeof *relocations; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info),
               type = ELF64_R_TYPE(relocations[i].r_info);
        bool is_slot = type == CALL_SLOT || type == DATA_SLOT || type == POINTER;
        const char *name = strings + symbols[symbol].st_name;
        struct slot *slot = is_slot && redirection->wants(name, &linkage->module)
                                ? array_add(&linkage->slots, &linkage->slot_count, sizeof *slot)
                                : NULL;
        if (slot)
            *slot = (struct slot){at(linkage->module.bias + relocations[i].r_offset), name,
                                  version_of(linkage, symbol), type != CALL_SLOT, type == POINTER};
    }
}

static void find_slots(struct linkage *linkage, const struct redirection *redirection)
{
    const ElfW(Phdr) *dynamic = segment_of_type(&linkage->module, PT_DYNAMIC);

    for (const ElfW(Dyn) *entry = dynamic ? at(linkage->module.bias + dynamic->p_vaddr) : NULL;
         entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
            linkage->values[entry->d_tag] = entry->d_un.d_val;
        else if (entry->d_tag == DT_VERSYM)
            linkage->symbol_versions = entry->d_un.d_val;
        else if (entry->d_tag == DT_VERNEED)
            linkage->needed_versions = entry->d_un.d_val;
        else if (entry->d_tag == DT_RELACOUNT)
            linkage->relative_count = entry->d_un.d_val;
    collect(linkage, redirection, DT_RELA, DT_RELASZ, linkage->relative_count);
    collect(linkage, redirection, DT_JMPREL, DT_PLTRELSZ, 0);
}

static int compare_slots(const void *a, const void *b)
{
    return compare_numbers((uintptr_t)((const struct slot *)a)->address,
                           (uintptr_t)((const struct slot *)b)->address);
}

static void mark_read(void *data, uintptr_t address)
{
    struct linkage *linkage = data;
    struct slot key = {at(address)};
    struct slot *slot =
        bsearch(&key, linkage->slots, linkage->slot_count, sizeof key, compare_slots);

    if (slot && slot->is_data)
        slot->is_read = true;
}

static void find_all_reads(struct linkage *linkage)
{
    struct slot_search search = {.mark_read = mark_read, .data = linkage};

    search.table = (uintptr_t)table_at(linkage, linkage->values[DT_PLTGOT]);
    array_sort(linkage->slots, linkage->slot_count, sizeof *linkage->slots, compare_slots);
    for (size_t i = 0; i < linkage->slot_count; i++) {
        uintptr_t address = (uintptr_t)linkage->slots[i].address;
        if (!linkage->slots[i].is_data)
            continue;
        search.low = search.low ? search.low : address;
        search.span = address - search.low;
    }
    for (size_t i = 0; search.low && i < linkage->module.segment_count; i++) {
        const ElfW(Phdr) *segment = &linkage->module.segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_X | PF_R)) == (PF_X | PF_R))
            machine_code_find_reads(at(linkage->module.bias + segment->p_vaddr), segment->p_filesz,
                                    &search);
    }
}

static void *look_up(void *scope, const struct slot *slot)
{
    void *plain = dlsym(scope, slot->name);
    void *versioned = slot->version ? dlvsym(scope, slot->name, slot->version) : plain;

    /* A tool's wrapper has no version, and takes calls that ask for one. */
    return plain == versioned ? plain : NULL;
}

/* A slot that is bound lazily still leads into its own module. NULL if it is not certain where the
 * loader would send it. */
static void *target_of(const struct linkage *linkage, const struct slot *slot, void *handle,
                       void *program)
{
    uintptr_t now = (uintptr_t)__atomic_load_n(slot->address, __ATOMIC_RELAXED);

    if (slot->is_data || now < linkage->module.start || now >= linkage->module.end)
        return at(now);
    void *global = dlsym(program, slot->name), *local = look_up(handle, slot);
    if (!global || handle == program)
        return local;
    return global == local || !dlsym(handle, slot->name) ? look_up(program, slot) : NULL;
}

/* The loader has made the whole pages of this segment read-only. */
static int protect(const struct module *module, int protection)
{
    const ElfW(Phdr) *segment = segment_of_type(module, PT_GNU_RELRO);
    uintptr_t mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    uintptr_t start = segment ? (module->bias + segment->p_vaddr) & mask : 0;
    uintptr_t end = segment ? (module->bias + segment->p_vaddr + segment->p_memsz) & mask : 0;

    return start == end || mprotect(at(start), end - start, protection) == 0 ? 0 : errno;
}

/* Another instance of libh5san must not protect the pages meanwhile. */
static int store_wrappers(const struct linkage *linkage)
{
    pthread_mutex_lock(&siblings->slots_lock);
    int error = protect(&linkage->module, PROT_READ | PROT_WRITE);

    for (size_t i = 0; !error && i < linkage->slot_count; i++) {
        const struct slot *slot = &linkage->slots[i];
        if (slot->wrapper)
            __atomic_store_n((any_function **)slot->address, slot->wrapper, __ATOMIC_RELEASE);
    }
    error = error ? error : protect(&linkage->module, PROT_READ);
    pthread_mutex_unlock(&siblings->slots_lock);
    return error;
}

static int rewrite(struct linkage *linkage, struct redirection *redirection, void *handle,
                   void *program)
{
    bool takes_all = redirection->never_compares && redirection->never_compares(&linkage->module);
    size_t count = 0;

    if (!takes_all)
        find_all_reads(linkage);
    for (size_t i = 0; i < linkage->slot_count; i++) {
        struct slot *slot = &linkage->slots[i];
        void *target =
            slot->is_read && !takes_all ? NULL : target_of(linkage, slot, handle, program);
        slot->wrapper = target ? redirection->wrap(slot->name, target) : NULL;
        count += slot->wrapper != NULL;
        redirection->missed += !slot->wrapper && *slot->address;
    }
    int error = count ? store_wrappers(linkage) : 0;
    redirection->redirected += error ? 0 : count;
    return error;
}

/* Opening the module waits until another thread has finished loading it, and keeps it loaded. */
static int redirect_in(const struct candidate *candidate, struct redirection *redirection,
                       void *program)
{
    void *handle = candidate->path ? dlopen(candidate->path, RTLD_LAZY | RTLD_NOLOAD) : program;
    struct linkage linkage = {0};
    int error = 0;

    if (handle && module_at(at(candidate->start), &linkage.module) &&
        (!candidate->path || strcmp(linkage.module.path, candidate->path) == 0))
        find_slots(&linkage, redirection);
    if (linkage.slot_count)
        error = rewrite(&linkage, redirection, handle, program);
    free(linkage.slots);
    if (handle && handle != program)
        dlclose(handle);
    return error;
}

static int note_candidate(struct dl_phdr_info *info, size_t size, void *data)
{
    struct candidates *candidates = data;
    struct redirection *redirection = candidates->redirection;
    struct linkage linkage = {module_from(info)};
    uint64_t key = hash_mix(0, linkage.module.start);

    (void)size;
    /* After an unload, the same file may be back in the same place. */
    if (redirection->unloads != info->dlpi_subs)
        table_free(&redirection->seen, NULL);
    redirection->unloads = info->dlpi_subs;
    if (table_find(redirection->seen, key) || module_is_own(&linkage.module))
        return 0;
    table_add(&redirection->seen, key, sizeof(struct entry));
    find_slots(&linkage, redirection);
    struct candidate *candidate =
        linkage.slot_count ? array_add(&candidates->items, &candidates->count, sizeof *candidate)
                           : NULL;
    if (candidate)
        *candidate = (struct candidate){
            linkage.module.is_program ? NULL : string_copy(info->dlpi_name), linkage.module.start};
    free(linkage.slots);
    return 0;
}

COLD static int redirect_new(struct redirection *redirection)
{
    struct candidates candidates = {redirection};
    void *program = dlopen(NULL, RTLD_LAZY);
    int error = 0;

    dl_iterate_phdr(note_candidate, &candidates);
    for (size_t i = 0; i < candidates.count; i++) {
        int failure = redirect_in(&candidates.items[i], redirection, program);
        error = error ? error : failure;
        free(candidates.items[i].path);
    }
    free(candidates.items);
    dlerror();
    return error;
}

int slots_redirect(struct redirection *redirection, uint64_t loads)
{
    uint64_t before = redirection->loads;

    return (redirection->loads = loads) == before ? 0 : redirect_new(redirection);
}
#else
int slots_redirect(struct redirection *redirection, uint64_t loads)
{
    (void)redirection, (void)loads;
    return ENOSYS;
}
#endif
