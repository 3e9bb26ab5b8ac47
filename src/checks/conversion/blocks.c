#include "checks/conversion/blocks.h"

#include "base/table.h"

const struct kernels *block_kernels;

/* Too large for a small thread's stack, and used only under the lock. */
static _Alignas(WIDEST_VECTOR) char copied[BLOCK_LANES * sizeof(uint64_t) + WIDEST_VECTOR];

#define INLINED static inline __attribute__((always_inline))

INLINED void copy_one(char *to, const char *from, size_t size, bool swapped)
{
    uint64_t bits = lane_read(from, size, swapped);

    memcpy(to, lane_in(&bits, size), size);
}

INLINED void copy_sized(const char *from, size_t stride, size_t count, size_t size, bool swapped)
{
    char *to = copied;

    for (char *end = to + count / 4 * 4 * size; to < end; to += 4 * size, from += 4 * stride) {
        copy_one(to, from, size, swapped);
        copy_one(to + size, from + stride, size, swapped);
        copy_one(to + 2 * size, from + 2 * stride, size, swapped);
        copy_one(to + 3 * size, from + 3 * stride, size, swapped);
    }
    for (size_t i = 0; i < count % 4; i++)
        copy_one(to + i * size, from + i * stride, size, swapped);
}

#define COPY(size)                                                                                 \
    (type->swapped ? copy_sized(from, stride, count, size, true)                                   \
                   : copy_sized(from, stride, count, size, false))

static void copy(const char *from, size_t stride, size_t count, const struct number_type *type)
{
    if (stride == type->size && !type->swapped)
        memcpy(copied, from, count * stride);
    else if (type->size == sizeof(uint64_t))
        COPY(sizeof(uint64_t));
    else if (type->size == sizeof(uint32_t))
        COPY(sizeof(uint32_t));
    else if (type->size == sizeof(uint16_t))
        COPY(sizeof(uint16_t));
    else
        copy_sized(from, stride, count, 1, false);
    memset(copied + count * type->size, 0, WIDEST_VECTOR);
}

static size_t whole_vectors(size_t bytes)
{
    return (bytes + WIDEST_VECTOR - 1) / WIDEST_VECTOR * WIDEST_VECTOR;
}

bool block_next(struct block *block, const struct strip *strip, const struct number_type *from)
{
    size_t start = block->start + block->count;

    if (start == strip->count)
        return false;
    if (RARELY(!block_kernels))
        block_kernels = best_kernels();
    size_t count = smaller(strip->count - start, BLOCK_LANES), bytes = count * from->size;
    *block = (struct block){{strip->first + start * strip->stride, whole_vectors(bytes)},
                            start,
                            count,
                            from->size,
                            &block_kernels->sized[__builtin_ctzll(from->size)]};
    if (strip->stride != from->size || from->swapped || bytes != block->lanes.bytes) {
        copy(block->lanes.bits, strip->stride, count, from);
        block->lanes.bits = copied;
    }
    return true;
}

size_t block_count(const struct block *block, const struct window *windows, size_t window_count)
{
    size_t count = 0;

    for (const struct window *window = windows; window < windows + window_count; window++) {
        if (!window->count)
            continue;
        count += block->kernels->count(block->lanes, window);
        if (window_holds(window, 0))
            count -= block->lanes.bytes / block->size - block->count;
    }
    return count;
}

static bool one_counts(const struct block *block, size_t index,
                       bool (*counts)(const struct block *, const void *), const void *context)
{
    char vector[WIDEST_VECTOR] = {0};

    memcpy(vector, block->lanes.bits + index * block->size, block->size);
    return counts(&(struct block){{vector, sizeof vector}, 0, 1, block->size, block->kernels},
                  context);
}

size_t block_find(const struct block *block, bool (*counts)(const struct block *, const void *),
                  const void *context)
{
    struct block rest = *block;
    size_t index = 0;

    if (block->count == 1 || one_counts(block, 0, counts, context))
        return block->start;
    while (rest.lanes.bytes > WIDEST_VECTOR) {
        struct block half = rest;
        half.lanes.bytes = whole_vectors(rest.lanes.bytes / 2);
        half.count = half.lanes.bytes / rest.size;
        if (counts(&half, context)) {
            rest = half;
            continue;
        }
        rest.lanes.bits += half.lanes.bytes;
        rest.lanes.bytes -= half.lanes.bytes;
        rest.start += half.count;
        rest.count -= half.count;
    }
    while (index + 1 < rest.count && !one_counts(&rest, index, counts, context))
        index++;
    return rest.start + index;
}

struct windows {
    const struct window *items;
    size_t count;
};

static bool has_one_within(const struct block *block, const void *context)
{
    const struct windows *windows = context;

    return block_count(block, windows->items, windows->count);
}

size_t block_find_within(const struct block *block, const struct window *windows,
                         size_t window_count)
{
    return block_find(block, has_one_within, &(struct windows){windows, window_count});
}
