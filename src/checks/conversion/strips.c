#include "checks/conversion/strips.h"

#include "base/table.h"
#include "hdf5/guard.h"

enum {
    BLOCK_BYTES = 32 << 10 /* stays in the cache while one member after another is scanned */
};

struct walk {
    const struct conversion *conversion;
    const char *buffer;
    strip_visitor *visit;
    void *context;
};

static bool walk_block(const struct walk *walk, const struct hazard *hazard, size_t hazard_count,
                       struct strip elements);

static bool walk_sequences(const struct walk *walk, const struct hazard *hazard, struct strip strip)
{
    for (size_t i = 0; i < strip.count; i++) {
        hvl_t sequence;
        memcpy(&sequence, strip.first + i * strip.stride, sizeof sequence);
        if (sequence.len && sequence.p &&
            !walk_block(walk, hazard + 1, hazard->inner_count,
                        (struct strip){sequence.p, sequence.len, hazard->inner_size,
                                       strip_position(&strip, i), NULL, true}))
            return false;
    }
    return true;
}

static bool walk_block(const struct walk *walk, const struct hazard *hazard, size_t hazard_count,
                       struct strip elements)
{
    for (const struct hazard *end = hazard + hazard_count; hazard < end;
         hazard += 1 + hazard->inner_count) {
        struct strip strip = elements;
        strip.first += hazard->offset;
        for (size_t i = 0; i < hazard->count; i++, strip.first += hazard->size) {
            if (elements.fill)
                strip.fill = elements.fill + (strip.first - elements.first);
            if (!(hazard->inner_count ? walk_sequences(walk, hazard, strip)
                                      : walk->visit(walk->context, hazard, strip)))
                return false;
        }
    }
    return true;
}

static bool walk_run(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    const struct walk *walk = context;
    const struct conversion *conversion = walk->conversion;
    size_t size = conversion->source_size, block = larger(BLOCK_BYTES / larger(size, 1), 1);

    for (uint64_t done = 0; done < count; done += block)
        if (!walk_block(walk, conversion->hazards, conversion->hazard_count,
                        (struct strip){walk->buffer + (offset + done) * size,
                                       smaller(count - done, block), size, position + done,
                                       conversion->fill}))
            return false;
    return true;
}

void each_strip(const struct conversion *conversion, const struct elements *elements,
                strip_visitor *visit, void *context)
{
    struct walk walk = {conversion, elements->buffer, visit, context};

    if (!conversion->hazard_count)
        return;
    guard_floats();
    if (elements->selection)
        each_run(elements->selection, walk_run, &walk);
    else
        walk_run(&walk, 0, elements->count, 0);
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
