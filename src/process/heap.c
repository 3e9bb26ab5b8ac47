#include "process/heap.h"

#include "process/host.h"
#include "process/siblings.h"
#include "process/site.h"
#include "symbol/symbol.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    REGION_BITS = 12,
    NEAR_INSIDE = 1 << 10,
    FAR_INSIDE = 64 << 10,
    TRUSTED_USES = 256
};

static struct heap_map no_map;
struct heap_map *heap_map = &no_map;

static struct {
    uintptr_t (*region_is_poisoned)(uintptr_t, size_t);
    const char *(*locate_address)(uintptr_t, char *, size_t, uintptr_t *, size_t *);
    size_t (*get_alloc_stack)(uintptr_t, void **, size_t, int *);
    size_t (*get_free_stack)(uintptr_t, void **, size_t, int *);
} asan;

/* The last answer for an address in some region: a block's start, or else that there was no block
 * and the memory was mapped up to `mapped_end`. The latter is believed for a while. */
static struct recent {
    uintptr_t region, start, mapped_end;
    unsigned uses_left;
} recents[64];

static void find_function(const char *name, void *slot)
{
    void *address = dlsym(RTLD_DEFAULT, name);

    memcpy(slot, &address, sizeof address);
}

void heap_connect(bool fills)
{
    struct heap_map *map = dlsym(RTLD_DEFAULT, HEAP_MAP_SYMBOL);

    if (map) {
        map->hdf5[sibling_index] =
            (struct code_range){host.module.start, host.module.end - host.module.start};
        map->hdf5_end = siblings_count();
        map->fills = fills || (map->fills && siblings_count() > 1);
        heap_map = map;
    }
    find_function("__asan_region_is_poisoned", &asan.region_is_poisoned);
    find_function("__asan_locate_address", &asan.locate_address);
    find_function("__asan_get_alloc_stack", &asan.get_alloc_stack);
    find_function("__asan_get_free_stack", &asan.get_free_stack);
    dlerror();
}

bool heap_is_known(void)
{
    return heap_map->is_tracking || asan.region_is_poisoned;
}

/* Valgrind would take msync for a read of the bytes. */
bool memory_is_mapped(uintptr_t start, uint64_t size)
{
    static unsigned char pages[4096];
    uintptr_t page = (uintptr_t)getpagesize(), end = start + size;

    if (end < start)
        return false;
    for (start -= start % page; start < end; start += smaller(end - start, sizeof pages * page))
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (mincore((void *)start, smaller(end - start, sizeof pages * page), pages) < 0)
            return errno != ENOMEM;
    return true;
}

bool heap_find(uintptr_t address, struct heap_block *block)
{
    return heap_map->is_tracking && heap_map->find(address, block) &&
           (!block->is_freed || !memory_is_mapped(address, 1) || heap_map->owns(address));
}

static bool find_freed_from(uintptr_t start, uint64_t distance, struct heap_block *block)
{
    return heap_find(start + distance, block) && block->is_freed && block->start == start;
}

static struct {
    bool is_freed;
    uint64_t distance; /* of a byte that was so */
    struct heap_block block;
} early;

void heap_look_early(const void *buffer)
{
    uintptr_t start = (uintptr_t)buffer;

    early.is_freed = buffer && (find_freed_from(start, early.distance = 0, &early.block) ||
                                find_freed_from(start, early.distance = NEAR_INSIDE, &early.block));
}

bool heap_find_buffer(uintptr_t start, uint64_t size, struct heap_block *block)
{
    if (early.is_freed && early.block.start == start && early.distance < size) {
        *block = early.block;
        return true;
    }
    return heap_find(start, block) || find_freed_from(start, smaller(size, FAR_INSIDE) - 1, block);
}

static bool reaches(const struct heap_block *block, uintptr_t start, uint64_t size)
{
    return size <= block->start + block->size - start;
}

ASIDE static bool look_up(struct recent *recent, uintptr_t start, uint64_t size)
{
    struct heap_block block;

    *recent = (struct recent){start >> REGION_BITS};
    if (heap_find_buffer(start, size, &block)) {
        recent->start = block.start;
        return !block.is_freed && reaches(&block, start, size);
    }
    if (!memory_is_mapped(start, size))
        return false;
    recent->mapped_end = ((start + size - 1) | ((1 << REGION_BITS) - 1)) + 1;
    recent->uses_left = TRUSTED_USES;
    return true;
}

bool memory_is_plainly_right(uintptr_t start, uint64_t size)
{
    struct recent *recent = &recents[(start >> REGION_BITS) % LENGTH(recents)];
    struct heap_block block;

    if (heap_map->is_tracking &&
        (heap_map->find_at(start, start, &block) ||
         (recent->start && heap_map->find_at(recent->start, start, &block))))
        return reaches(&block, start, size);
    if (RARELY(asan.region_is_poisoned) && sanitizer_objects_to(start, size))
        return false;
    if (recent->region != start >> REGION_BITS || !recent->uses_left ||
        size > recent->mapped_end - start)
        return look_up(recent, start, size);
    recent->uses_left--;
    return true;
}

bool heap_is_left(uintptr_t start, uint64_t size)
{
    struct heap_block block;

    return heap_map->is_tracking && heap_map->find_at(start, start, &block) && size > block.size;
}

uintptr_t sanitizer_objects_to(uintptr_t start, uint64_t size)
{
    return asan.region_is_poisoned && start + size > start ? asan.region_is_poisoned(start, size)
                                                           : 0;
}

const char *sanitizer_find(uintptr_t address, struct heap_block *block, char *name, size_t size)
{
    void *frames[2] = {0};
    int thread;

    *block = (struct heap_block){0};
    const char *kind = asan.locate_address(address, name, size, &block->start, &block->size);
    if (!kind || !block->size)
        return NULL;
    if (strcmp(kind, "heap") == 0) {
        block->is_freed = asan.get_free_stack(address, frames, LENGTH(frames), &thread);
        if (!block->is_freed)
            asan.get_alloc_stack(address, frames, LENGTH(frames), &thread);
        /* The first frame is its own malloc or free, and it gives the address of the call. */
        block->place = frames[1] ? (char *)frames[1] + 1 : NULL;
    }
    return kind;
}

void heap_format_place(struct text *out, const struct heap_block *block)
{
    struct location frame = {0}, place = {0}, *frames = &frame;

    module_locate(block->place, &frame);
    if (frame.module && place_make(&place, &frames, 1, &frame, site_libraries)) {
        symbol_resolve_once(&place);
        location_brief(out, &place);
        location_release(&place);
    } else {
        text_add(out, "an unknown place");
    }
    location_release(&frame);
}
