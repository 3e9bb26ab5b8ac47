#include "symbol/symbol.h"

#include "base/clock.h"
#include "base/own_stack.h"
#include "base/system.h"
#include "base/table.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CRC32_POLYNOMIAL 0xedb88320U

#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwfl_begin)                                                                                  \
    F(dwfl_end)                                                                                    \
    F(dwfl_report_elf)                                                                             \
    F(dwfl_report_end)                                                                             \
    F(dwfl_module_build_id)                                                                        \
    F(dwfl_module_addrname)                                                                        \
    F(dwfl_module_addrdie)                                                                         \
    F(dwfl_module_nextcu)                                                                          \
    F(dwarf_haspc)                                                                                 \
    F(dwarf_getsrc_die)                                                                            \
    F(dwarf_linesrc)                                                                               \
    F(dwarf_lineno)                                                                                \
    F(dwarf_getscopes)                                                                             \
    F(dwarf_getfuncs)                                                                              \
    F(dwarf_tag)                                                                                   \
    F(dwarf_diename)                                                                               \
    F(dwarf_attr)                                                                                  \
    F(dwarf_formstring)

static struct {
#define MEMBER(name) __typeof__(name) *name;
    LIBDW_FUNCTIONS(MEMBER)
} dw;

struct module {
    struct entry entry;
    Dwfl *session;
    Dwfl_Module *module;
    char *build;
};

static struct entry *modules;

static void open_module(struct module *module, const char *path);
static void close_module(void *entry);

static bool load_libdw(void)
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

/* A record may name anything, and opening a pipe or device could block or have effects. */
static int open_regular(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static void add_hex(struct text *out, const unsigned char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text_format(out, "%02x", bytes[i]);
}

void symbol_build(struct text *out, const char *module, const unsigned char *id, size_t id_length)
{
    struct stat status;

    if (id_length)
        add_hex(out, id, id_length);
    else if (stat(module, &status) == 0)
        text_format(out, "%jd@%" PRIu64, (intmax_t)status.st_size, nanoseconds_of(status.st_mtim));
}

static size_t build_id(Dwfl_Module *module, const unsigned char **id)
{
    GElf_Addr address;
    int length = dw.dwfl_module_build_id(module, id, &address);

    return length > 0 ? (size_t)length : 0;
}

static bool has_checksum(int descriptor, uint32_t expected)
{
    unsigned char block[4096];
    uint32_t sum = UINT32_MAX;
    off_t offset = 0;

    for (ssize_t got; (got = pread(descriptor, block, sizeof block, offset)) > 0; offset += got) {
        for (ssize_t i = 0; i < got; i++) {
            sum ^= block[i];
            for (int bit = 0; bit < 8; bit++)
                sum = sum >> 1 ^ (sum & 1 ? CRC32_POLYNOMIAL : 0);
        }
    }
    return ~sum == expected;
}

static bool has_build_id(const char *path, const unsigned char *id, size_t length)
{
    struct module debug = {0};
    struct text expected = {0};

    open_module(&debug, path);
    add_hex(&expected, id, length);
    bool equal = string_compare(debug.build, text_string(&expected)) == 0;
    text_free(&expected);
    close_module(&debug);
    return equal;
}

/* libdw takes whatever file it is given, and one from another build would give wrong lines. */
static int open_linked(const char *path, const unsigned char *id, size_t length, uint32_t checksum)
{
    int descriptor = open_regular(path);

    if (descriptor < 0 ||
        (length ? has_build_id(path, id, length) : has_checksum(descriptor, checksum)))
        return descriptor;
    close(descriptor);
    return -1;
}

/* libdw's own search would also ask debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found)
{
    const unsigned char *id;
    size_t length = build_id(module, &id);
    struct text path = {0};

    (void)data, (void)base, (void)file, (void)found;
    /* A link without a checksum asks for a dwz file, which holds no lines. */
    if (link && !checksum)
        return -1;
    if (length) {
        text_format(&path, "/usr/lib/debug/.build-id/%02x/", id[0]);
        add_hex(&path, id + 1, length - 1);
        text_add(&path, ".debug");
    }
    int descriptor = open_regular(text_string(&path));
    if (descriptor < 0 && link) {
        text_clear(&path);
        text_format(&path, "%.*s%s", (int)(path_base(name) - name), name, link);
        descriptor = open_linked(text_string(&path), id, length, checksum);
    }
    text_free(&path);
    return descriptor;
}

static void open_module(struct module *module, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    const unsigned char *id;
    struct text build = {0};
    int descriptor = open_regular(path);

    if (descriptor < 0)
        return;
    module->session = dw.dwfl_begin(&callbacks);
    if (module->session)
        module->module = dw.dwfl_report_elf(module->session, path, path, descriptor, 0, true);
    if (!module->module) {
        close(descriptor);
        return;
    }
    dw.dwfl_report_end(module->session, NULL, NULL);
    size_t length = build_id(module->module, &id);
    symbol_build(&build, path, id, length);
    module->build = text_take(&build);
}

static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dw.dwfl_module_addrdie(module, address, bias);

    if (unit && dw.dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    /* Clang writes no index of addresses. */
    for (unit = NULL; (unit = dw.dwfl_module_nextcu(module, unit, bias));)
        if (dw.dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static void find_line(struct location *location, Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Line *line = dw.dwarf_getsrc_die(unit, address);
    const char *file = line ? dw.dwarf_linesrc(line, NULL, NULL) : NULL;
    Dwarf_Attribute attribute;
    struct text path = {0};
    int number;

    if (!file || dw.dwarf_lineno(line, &number) != 0)
        return;
    const char *folder = dw.dwarf_formstring(dw.dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (file[0] != '/' && folder && folder[0] == '/')
        text_format(&path, "%s/", folder);
    text_add(&path, string_starts(file, "./") ? file + 2 : file);
    location->file = text_take(&path);
    location->line = (unsigned)number;
}

struct function_search {
    struct location *location;
    Dwarf_Addr address;
};

static int take_if_it_holds_address(Dwarf_Die *function, void *context)
{
    struct function_search *search = context;

    if (dw.dwarf_haspc(function, search->address) <= 0)
        return DWARF_CB_OK;
    search->location->function = string_copy(dw.dwarf_diename(function));
    return DWARF_CB_ABORT;
}

static void find_function(struct location *location, Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    int count = dw.dwarf_getscopes(unit, address, &scopes);

    for (int i = 0; i < count && !location->function; i++) {
        int tag = dw.dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            location->function = string_copy(dw.dwarf_diename(&scopes[i]));
    }
    free(scopes);
    /* Scopes miss a function whose parent does not cover its code, as after Fortran's CONTAINS. */
    if (!location->function)
        dw.dwarf_getfuncs(unit, take_if_it_holds_address,
                          &(struct function_search){location, address}, 0);
}

void symbol_resolve(struct location *location)
{
    if (!location || location->resolved || !location->module || !load_libdw())
        return;
    uint64_t key = hash_string(0, location->module);
    struct module *module = table_find(modules, key);
    if (!module && (module = table_add(&modules, key, sizeof *module)))
        open_module(module, location->module);
    if (!module)
        return;
    location->resolved = true;
    location->rebuilt = !module->build || string_compare(module->build, location->build) != 0;
    if (location->rebuilt)
        return;
    /* The offset is a return address; the call is just before it. */
    Dwarf_Addr address = location->offset - 1, bias;
    Dwarf_Die *unit = unit_at(module->module, address, &bias);
    if (unit) {
        find_line(location, unit, address - bias);
        find_function(location, unit, address - bias);
    }
    if (!location->function)
        location->function = string_copy(dw.dwfl_module_addrname(module->module, address));
}

static void close_module(void *entry)
{
    struct module *module = entry;

    if (module->session)
        dw.dwfl_end(module->session);
    free(module->build);
}

void symbol_release(void)
{
    table_free(&modules, close_module);
}

static void resolve_and_release(void *location)
{
    symbol_resolve(location);
    symbol_release();
}

/* A thread may leave the process's descriptor table for an empty one of its own. */
static void *resolve_with_own_descriptors(void *location)
{
#ifdef SYS_close_range
    const unsigned unshare_table = 1U << 1;

    if (syscall(SYS_close_range, 3U, UINT_MAX, unshare_table) == 0)
        run_on_own_stack(resolve_and_release, location);
#endif
    return location;
}

static bool descriptors_to_spare(void)
{
    int spare[3];
    size_t opened = 0;

    while (opened < LENGTH(spare) && (spare[opened] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        opened++;
    for (size_t i = 0; i < opened; i++)
        close(spare[i]);
    return opened == LENGTH(spare);
}

void symbol_resolve_once(struct location *location)
{
    pthread_t thread;

    if (!location || location->resolved || !location->module)
        return;
    /* libdw needs more than 160 KiB of stack, and HDF5 runs in 32. */
    if (descriptors_to_spare())
        run_on_own_stack(resolve_and_release, location);
    else if (thread_start(&thread, resolve_with_own_descriptors, location))
        pthread_join(thread, NULL);
}
