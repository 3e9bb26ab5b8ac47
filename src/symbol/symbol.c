#include "symbol/symbol.h"

#include "base/clock.h"
#include "base/kernel.h"
#include "base/own_stack.h"
#include "base/system.h"
#include "base/table.h"
#include "model/libraries.h"
#include "symbol/demangle.h"
#include "symbol/source_lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CRC32_POLYNOMIAL 0xedb88320U

struct module {
    struct entry entry;
    Dwfl *session;
    Dwfl_Module *module;
    char *build;
};

static struct entry *modules;

static void open_module(struct module *module, const char *path);
static void close_module(void *entry);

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

static struct module *module_named(const char *path)
{
    uint64_t key = hash_string(0, path);
    struct module *module = table_find(modules, key);

    if (!module && (module = table_add(&modules, key, sizeof *module)))
        open_module(module, path);
    return module;
}

Dwfl_Module *symbol_module(const char *path, const char *build)
{
    struct module *module = path && build && libdw_load() ? module_named(path) : NULL;

    return module && string_compare(module->build, build) == 0 ? module->module : NULL;
}

bool symbol_function(const struct location *frame, Dwarf_Die *function, Dwarf_Addr *address)
{
    Dwfl_Module *module = symbol_module(frame->module, frame->build);
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = module ? unit_at(module, frame->offset - 1, &bias) : NULL;

    *address = frame->offset - 1 - bias;
    return unit && source_function(unit, *address, function);
}

void symbol_resolve(struct location *location, const char *libraries)
{
    if (location->resolved || !location->module || !libdw_load())
        return;
    struct module *module = module_named(location->module);
    if (!module)
        return;
    location->resolved = true;
    location->rebuilt = !module->build || string_compare(module->build, location->build) != 0;
    if (location->rebuilt)
        return;
    /* The offset is a return address; the call is just before it. */
    Dwarf_Addr address = location->offset - 1, bias;
    Dwarf_Die *unit = unit_at(module->module, address, &bias);
    if (unit)
        source_lines_find(location, unit, address - bias);
    if (!location->function) {
        location->function = string_copy(dw.dwfl_module_addrname(module->module, address));
        location->qualified = demangle(location->function);
    }
    libraries_judge(location, libraries);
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

/* A library's frames are folded when they are printed, so they can stay as they are. */
static bool is_wanted(const struct stack *stack, const struct location *frame)
{
    return !frame->resolved && frame->module && (!frame->is_library || frame == stack->call_site);
}

static void resolve_and_release(void *place)
{
    const struct stack *stack = ((struct location *)place)->stack;

    for (size_t i = 0; i < stack->depth; i++)
        if (is_wanted(stack, stack->frames[i]))
            symbol_resolve(stack->frames[i], stack->libraries);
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

void symbol_resolve_once(struct location *place)
{
    pthread_t thread;
    bool has_work = false;

    if (!place || !place->stack)
        return;
    for (size_t i = 0; i < place->stack->depth; i++)
        has_work |= is_wanted(place->stack, place->stack->frames[i]);
    /* libdw needs more than 160 KiB of stack, and HDF5 runs in 32. */
    if (has_work && descriptors_to_spare())
        run_on_own_stack(resolve_and_release, place);
    else if (has_work && thread_start(&thread, resolve_with_own_descriptors, place))
        pthread_join(thread, NULL);
    place_settle(place);
}
