#include "checks/conversion/strips.h"

#include "base/table.h"

enum {
    PART_BYTES = 64 << 10, /* stays in the cache while one member after another is scanned */
    LEAST_PART = 64,       /* elements */
    LONG_RUN = 4 << 10,    /* bytes; shorter runs of a selection are pooled */
    POOL_BYTES = 32 << 10
};

struct walk {
    const struct conversion *conversion;
    const struct elements *elements;
    strip_visitor *visit;
    void *context;
    uint64_t position; /* of the next element to be visited */
    size_t pooled;     /* bytes */
};

/* Too large for a small thread's stack, and used only under the lock. */
static _Alignas(WIDEST_VECTOR) char pool[POOL_BYTES + RUNS_AT_ONCE * sizeof(uint64_t)];

static bool walk_part(const struct walk *walk, const struct hazard *hazard, size_t hazard_count,
                      const struct strip *elements);

static bool walk_sequences(const struct walk *walk, const struct hazard *hazard,
                           const struct strip *strip)
{
    for (size_t i = 0; i < strip->count; i++) {
        hvl_t sequence;
        memcpy(&sequence, strip->first + i * strip->stride, sizeof sequence);
        if (sequence.len && sequence.p &&
            !walk_part(walk, hazard + 1, hazard->inner_count,
                       &(struct strip){sequence.p, sequence.len, hazard->inner_size,
                                       strip_position(strip, i), NULL, SIZE_MAX}))
            return false;
    }
    return true;
}

static bool walk_strip(const struct walk *walk, const struct hazard *hazard,
                       const struct strip *strip)
{
    return hazard->inner_count ? walk_sequences(walk, hazard, strip)
                               : walk->visit(walk->context, hazard, strip);
}

/* An array's strips run along the elements or along its items, whichever makes them longer. */
static bool walk_array(const struct walk *walk, const struct hazard *hazard, struct strip strip)
{
    size_t size = hazard->size, items = hazard->count;
    bool has_one_fill =
        !strip.fill || !items || memcmp(strip.fill, strip.fill + size, (items - 1) * size) == 0;

    if (has_one_fill && items * size == strip.stride)
        return walk_strip(walk, hazard,
                          &(struct strip){strip.first, strip.count * items, size, strip.position,
                                          strip.fill, saturating_product(strip.at_once, items)});
    if (has_one_fill && items > strip.count) {
        for (size_t i = 0; i < strip.count; i++)
            if (!walk_strip(walk, hazard,
                            &(struct strip){strip.first + i * strip.stride, items, size,
                                            strip_position(&strip, i), strip.fill, SIZE_MAX}))
                return false;
        return true;
    }
    for (size_t i = 0; i < items; i++, strip.first += size) {
        if (!walk_strip(walk, hazard, &strip))
            return false;
        if (strip.fill)
            strip.fill += size;
    }
    return true;
}

static bool walk_part(const struct walk *walk, const struct hazard *hazard, size_t hazard_count,
                      const struct strip *elements)
{
    for (const struct hazard *end = hazard + hazard_count; hazard < end;
         hazard += 1 + hazard->inner_count) {
        struct strip strip = *elements;
        strip.first += hazard->offset;
        if (strip.fill)
            strip.fill += hazard->offset;
        if (!(hazard->count == 1 ? walk_strip(walk, hazard, &strip)
                                 : walk_array(walk, hazard, strip)))
            return false;
    }
    return true;
}

static bool walk_run(struct walk *walk, const char *first, uint64_t count)
{
    const struct conversion *conversion = walk->conversion;
    size_t size = conversion->source_size;
    size_t part = conversion->hazard_count == 1 && conversion->hazards->count == 1
                      ? count
                      : larger(PART_BYTES / size, LEAST_PART);

    for (; count; first += part * size, count -= part, walk->position += part) {
        part = smaller(part, count);
        if (!walk_part(walk, conversion->hazards, conversion->hazard_count,
                       &(struct strip){first, part, size, walk->position, walk->elements->fill, 1}))
            return false;
    }
    return true;
}

static bool empty_pool(struct walk *walk)
{
    size_t count = walk->pooled / walk->conversion->source_size;

    walk->pooled = 0;
    return walk_run(walk, pool, count);
}

/* Pools the runs of one element at the start of the list, and says how many they are. */
static inline __attribute__((always_inline)) size_t pool_singles(struct walk *walk,
                                                                 const hsize_t *offsets,
                                                                 const size_t *lengths, size_t runs,
                                                                 size_t size)
{
    const char *buffer = walk->elements->buffer;
    char *to = pool + walk->pooled;
    size_t i = 0;

    for (; i < runs && lengths[i] == 1; i++)
        memcpy(to + i * size, buffer + offsets[i] * size, size);
    walk->pooled += i * size;
    return i;
}

static bool walk_runs(void *context, const hsize_t *offsets, const size_t *lengths, size_t runs)
{
    struct walk *walk = context;
    size_t size = walk->conversion->source_size;
    size_t i = size == 8   ? pool_singles(walk, offsets, lengths, runs, 8)
               : size == 4 ? pool_singles(walk, offsets, lengths, runs, 4)
               : size == 2 ? pool_singles(walk, offsets, lengths, runs, 2)
               : size == 1 ? pool_singles(walk, offsets, lengths, runs, 1)
                           : 0;

    for (; i < runs; i++) {
        const char *first = (const char *)walk->elements->buffer + offsets[i] * size;
        size_t bytes = lengths[i] * size;
        if ((bytes >= LONG_RUN || walk->pooled + bytes > POOL_BYTES) && !empty_pool(walk))
            return false;
        if (bytes < LONG_RUN) {
            memcpy(pool + walk->pooled, first, bytes);
            walk->pooled += bytes;
        } else if (!walk_run(walk, first, lengths[i])) {
            return false;
        }
    }
    return walk->pooled < POOL_BYTES || empty_pool(walk);
}

void each_strip(const struct conversion *conversion, const struct elements *elements,
                strip_visitor *visit, void *context)
{
    struct walk walk = {conversion, elements, visit, context};

    if (!conversion->hazard_count || !conversion->source_size)
        return;
    if (!elements->selection)
        walk_run(&walk, elements->buffer, elements->count);
    else if (space_runs(elements->selection, walk_runs, &walk))
        empty_pool(&walk);
}

static bool stop_at(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    uint64_t *wanted = context;

    if (*wanted >= position + count)
        return true;
    *wanted = offset + *wanted - position;
    return false;
}

uint64_t selected_offset(const struct space *selection, uint64_t position)
{
    if (selection->kind != SELECTION_ALL)
        each_run(selection, stop_at, &position);
    return position;
}
