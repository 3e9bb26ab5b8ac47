/* Stands in front of the program's allocator, whichever that is, and notes its blocks. Addresses
 * and sizes stay as they are. The C library's reallocarray and strdup, C++'s new and Fortran's
 * allocate all come through here. */
#include "base/code_address.h"
#include "hooks/preload/blocks.h"
#include "hooks/preload/plugin_variable.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_FILLED = 1 << 30,
    ARENA_BITS = 26, /* glibc reserves aligned regions of this size for threads */
    LARGEST_CACHED = 1024,
    LARGEST_NEW_FRAME = 16,
    PROBE_BYTES = 128
};

#define CALLER __builtin_return_address(0)

static size_t usable_size(const struct heap_block *block);
static bool owns(uintptr_t address);
static void *unlisted_malloc(size_t size);
static void *unlisted_calloc(size_t count, size_t size);

EXPORTED struct heap_map h5san_heap_map_3 = {block_find_at, block_find,      usable_size,
                                             owns,          unlisted_malloc, unlisted_calloc};
extern struct heap_map map __attribute__((alias("h5san_heap_map_3"), visibility("hidden")));

static void *first_malloc(size_t size);
static void first_free(void *block);

static struct {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t), *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t), *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*valloc)(size_t), *(*pvalloc)(size_t), *(*sbrk)(intptr_t);
    size_t (*malloc_usable_size)(void *);
} next = {first_malloc, first_free};

/* C++'s operator new, and how many words above malloc's frame it has its own return address. */
static struct {
    uintptr_t start, size;
    size_t depth;
} operator_new;

static uintptr_t first_break; /* from before the first allocation */

/* The first allocation precedes the first thread. An old dlsym allocates, and copes with failure.
 */
COLD static bool find_allocator(void)
{
    static volatile bool has_begun;

    if (has_begun)
        return false;
    has_begun = true;
#define FIND(name) find_next(#name, &next.name)
    FIND(free), FIND(malloc), FIND(calloc), FIND(realloc), FIND(memalign), FIND(aligned_alloc);
    FIND(posix_memalign), FIND(valloc), FIND(pvalloc), FIND(sbrk), FIND(malloc_usable_size);
#undef FIND
    first_break = (uintptr_t)next.sbrk(0);
    return true;
}

#define HAS(name) (next.name || find_allocator())

static void *first_malloc(size_t size)
{
    return find_allocator() ? next.malloc(size) : NULL;
}

static void first_free(void *block)
{
    if (block && find_allocator())
        next.free(block);
}

COLD static void fill(unsigned char *block, size_t from, size_t size)
{
    for (size_t i = from; i < size && i < MOST_FILLED; i++)
        block[i] = unset_byte((uintptr_t)block + i);
}

static bool is_hdf5s(const void *place)
{
    if ((uintptr_t)place - map.hdf5[0].start < map.hdf5[0].size)
        return true;
    for (size_t i = 1; RARELY(i < map.hdf5_end); i++)
        if ((uintptr_t)place - map.hdf5[i].start < map.hdf5[i].size)
            return true;
    return false;
}

static bool is_h5sans(void)
{
    return LOAD(map.own_thread) == __builtin_thread_pointer();
}

/* The first `set` bytes have their values. */
ASIDE static void *entered(void *block, size_t size, size_t set, const void *place)
{
    if (!block || (!is_hdf5s(place) && is_h5sans()))
        return block;
    block_reuse(block, size);
    if (is_hdf5s(place))
        return block;
    block_enter((uintptr_t)block, size, place);
    if (RARELY(map.fills))
        fill(block, set, size);
    return block;
}

ASIDE static void *unlisted_large(size_t size)
{
    return large_block_reuse(next.malloc(size), size);
}

ASIDE static void *unlisted_malloc(size_t size)
{
    return RARELY(size > SMALL) ? unlisted_large(size) : block_reuse(next.malloc(size), SMALL);
}

/* glibc's calloc passes its cache of small blocks by, and then costs what the state of the heap
 * dictates. An HDF5 without free lists makes such a call in each of its functions. */
static void *unlisted_calloc(size_t count, size_t size)
{
    size_t bytes;

    if (RARELY(__builtin_mul_overflow(count, size, &bytes) || bytes > LARGEST_CACHED))
        return block_reuse(next.calloc(count, size), bytes);
    void *block = block_reuse(next.malloc(bytes), bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

/* Most blocks are small, and need no further call. */
ASIDE static void *malloc_for(size_t size, const void *place)
{
    void *block = next.malloc(size);

    if (RARELY(size > SMALL || !block || map.fills || is_h5sans()))
        return entered(block, size, 0, place);
    block_reuse(block, size);
    block_enter((uintptr_t)block, size, place);
    return block;
}

COLD static void probe_new(void *(*allocate)(size_t), void (*release)(void *))
{
    void *volatile block = allocate(1);

    release(block);
}

/* The first call is probe_new's, whose return address shows the size of the frame. */
ASIDE static void *malloc_for_new(size_t size, const void *const *frame)
{
    for (size_t i = 1; !operator_new.depth && i < LARGEST_NEW_FRAME; i++)
        if ((uintptr_t)code_address(frame[i]) - (uintptr_t)probe_new - 1 < PROBE_BYTES)
            operator_new.depth = i;
    return malloc_for(size, code_address(frame[operator_new.depth]));
}

ASIDE static void free_for(void *block, const void *place)
{
    if (RARELY(block_leave((uintptr_t)block, place) > SMALL))
        marks_set_inside((uintptr_t)block);
    next.free(block);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
/* A sanitizer's allocator is reached by a jump, so that its stacks start in the program. */
EXPORTED void *malloc(size_t size)
{
    if (RARELY(!map.is_tracking))
        return next.malloc(size);
    if (is_hdf5s(CALLER))
        return unlisted_malloc(size);
    if ((uintptr_t)CALLER - operator_new.start < operator_new.size)
        return malloc_for_new(size, __builtin_dwarf_cfa());
    return malloc_for(size, CALLER);
}

EXPORTED void free(void *block)
{
    if (block_may_be_live((uintptr_t)block))
        free_for(block, CALLER);
    else
        next.free(block);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    if (RARELY(!map.is_tracking))
        return HAS(calloc) ? next.calloc(count, size) : NULL;
    return entered(next.calloc(count, size), count * size, SIZE_MAX, CALLER);
}

EXPORTED void *realloc(void *block, size_t size)
{
    uintptr_t start = (uintptr_t)block;

    if (RARELY(!map.is_tracking))
        return HAS(realloc) ? next.realloc(block, size) : NULL;
    size_t old_size = block_size(start);
    const void *old_place = LOAD(slots[slot_of(start)].place);
    if (block_leave(start, CALLER) > SMALL)
        marks_set_inside(start);
    void *moved = next.realloc(block, size);
    if (!moved && size && old_size)
        entered(block, old_size, SIZE_MAX, old_place);
    return entered(moved, size, start && !old_size ? SIZE_MAX : old_size, CALLER);
}

#define ALLOCATE(name, size, ...)                                                                  \
    if (!map.is_tracking)                                                                          \
        return HAS(name) ? next.name(__VA_ARGS__) : NULL;                                          \
    return entered(next.name(__VA_ARGS__), size, 0, CALLER)

EXPORTED void *memalign(size_t alignment, size_t size)
{
    ALLOCATE(memalign, size, alignment, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    ALLOCATE(aligned_alloc, size, alignment, size);
}

EXPORTED void *valloc(size_t size)
{
    ALLOCATE(valloc, size, size);
}

EXPORTED void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();

    ALLOCATE(pvalloc, (size + page - 1) / page * page, size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!map.is_tracking)
        return HAS(posix_memalign) ? next.posix_memalign(block, alignment, size) : ENOMEM;
    int error = next.posix_memalign(block, alignment, size);
    if (!error)
        entered(*block, size, 0, CALLER);
    return error;
}

/* A program that asks may use all of it. */
EXPORTED size_t malloc_usable_size(void *block)
{
    size_t size = HAS(malloc_usable_size) ? next.malloc_usable_size(block) : 0;

    if (block_size((uintptr_t)block))
        entered(block, size, SIZE_MAX, LOAD(slots[slot_of((uintptr_t)block)].place));
    return size;
}

/* Another allocator may take what malloc has given back to the system. */
EXPORTED void *sbrk(intptr_t increment)
{
    if (!next.sbrk)
        find_next("sbrk", &next.sbrk);
    void *start = next.sbrk(increment);
    if (increment > 0 && map.is_tracking)
        marks_clear(start, (size_t)increment + SMALL);
    return start;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static size_t usable_size(const struct heap_block *block)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    size_t size = next.malloc_usable_size((void *)block->start);

    return size >= block->size && size <= 2 * block->size + 2 * (size_t)getpagesize() ? size : 0;
}

/* glibc's main heap ends at the break. A thread's arena is known by a block from it, whose header
 * says that it is from one. */
static bool owns(uintptr_t address)
{
    if (!map.sees_every_free)
        return false;
    if (address >= first_break && address < (uintptr_t)next.sbrk(0))
        return true;
    size_t *sample = next.malloc(2000);
    bool is_near = (uintptr_t)sample >> ARENA_BITS == address >> ARENA_BITS && sample[-1] & 4;
    next.free(sample);
    return is_near;
}

static const void *module_of(const void *address)
{
    Dl_info info;

    return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* A program that takes the function's address has a stub for it, which is no definition. */
static bool comes_here(const char *name)
{
    Dl_info info;
    void *symbol = NULL;

    return dladdr1(dlsym(RTLD_DEFAULT, name), &info, &symbol, RTLD_DL_SYMENT) &&
           (info.dli_fbase == module_of(&next) ||
            (symbol && ((ElfW(Sym) *)symbol)->st_shndx == SHN_UNDEF));
}

static void find_operator_new(void)
{
    void *address = dlsym(RTLD_DEFAULT, "_Znwm"), *symbol = NULL, *(*allocate)(size_t);
    void *delete_address = dlsym(RTLD_DEFAULT, "_ZdlPv"), (*release)(void *);
    Dl_info info;

    if (!address || !delete_address || !dladdr1(address, &info, &symbol, RTLD_DL_SYMENT) ||
        !symbol || !strstr(info.dli_fname, "libstdc++"))
        return;
    operator_new.start = (uintptr_t)address;
    operator_new.size = ((ElfW(Sym) *)symbol)->st_size;
    memcpy(&allocate, &address, sizeof address);
    memcpy(&release, &delete_address, sizeof delete_address);
    probe_new(allocate, release);
    if (!operator_new.depth)
        operator_new.size = 0;
}

/* Data are often allocated before HDF5 starts, and with it libh5san, which reads the options. */
static bool is_asked_to_fill(void)
{
    const char *options = getenv("H5SAN_OPTIONS");
    const char *name = options ? strstr(options, "uninitialised-write") : NULL;
    const char *equals = name ? memrchr(options, '=', (size_t)(name - options)) : NULL;

    return equals && equals - options >= 6 && strncmp(equals - 6, "enable", 6) == 0;
}

/* Nothing is tracked behind another allocator, or in front of a sanitizer's, which knows more. */
__attribute__((constructor)) static void start_tracking(void)
{
    int saved = errno;
    const void *allocator = module_of(dlsym(RTLD_NEXT, "malloc"));

    find_allocator();
    if (comes_here("malloc") && comes_here("free") && comes_here("realloc") &&
        allocator == module_of(dlsym(RTLD_NEXT, "malloc_usable_size")) &&
        !dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace")) {
        map.sees_every_free = allocator == module_of(dlsym(RTLD_NEXT, "gnu_get_libc_version"));
        map.fills = is_asked_to_fill();
        map.is_tracking = true;
        find_operator_new();
    }
    dlerror();
    errno = saved;
}
