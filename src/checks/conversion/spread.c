#include "checks/conversion/spread.h"

#include "base/table.h"
#include "checks/conversion/blocks.h"
#include "runtime/session.h"

#include <math.h>

/* Values that are closer than this, relative to their size, are one value and its noise. */
#define LEAST_SPREAD 1e-10L

struct adding {
    struct spreads *spreads;
    const struct hazard *hazards;
};

static uint64_t bits_of(const struct conversion *conversion, const struct elements *elements,
                        uint64_t index)
{
    const struct hazard *hazard = conversion->hazards;

    return lane_read((const char *)elements->buffer + index * conversion->source_size +
                         hazard->offset,
                     hazard->size, hazard->from.swapped);
}

/* One number can only become 0, and of more the first two usually stay apart. */
bool spreads_may_collapse(const struct conversion *conversion, const struct elements *elements)
{
    if (!conversion->spreads_key)
        return false;
    const struct sieve *sieve = &conversion->hazards->sieve;
    if (elements->selection || conversion->values != 1 || conversion->hazard_count > 1 ||
        !sieve->has_lanes)
        return true;
    uint64_t first = bits_of(conversion, elements, 0);
    if (elements->count == 1)
        return window_holds(&sieve->tiny, first);
    uint64_t second = bits_of(conversion, elements, 1), mask = sieve->values.mask;
    uint64_t low = smaller(first & mask, second & mask), high = larger(first & mask, second & mask);
    if (!window_holds(&sieve->values, low) || !window_holds(&sieve->values, high) ||
        window_holds(&sieve->tiny, high))
        return true;
    return sieve->apart ? high - low < sieve->apart
                        : low == high || window_holds(&sieve->doubted, low) ||
                              window_holds(&sieve->doubted, high);
}

bool spreads_start(struct spreads *spreads, const struct conversion *conversion)
{
    const struct hazard *hazards = conversion->hazards;

    *spreads = (struct spreads){0};
    spreads->items = allocation_noted(calloc(conversion->hazard_count, sizeof *spreads->items));
    if (!spreads->items)
        return false;
    spreads->plan = conversion->spreads_key;
    spreads->count = conversion->hazard_count;
    for (size_t i = 0; i < spreads->count; i++) {
        struct spread *spread = &spreads->items[i];
        /* In an array of compounds, a member has a hazard for each item. */
        while (spread->leader < i &&
               !(hazard_can_collapse(&hazards[spread->leader]) &&
                 strcmp(hazards[spread->leader].member, hazards[i].member) == 0))
            spread->leader++;
        spread->survives = spread->leader < i || !hazard_can_collapse(&hazards[i]);
        spreads->open += !spread->survives;
    }
    return true;
}

/* Takes in a finite value outside those so far. False if it stays apart from them. */
static bool widen(struct spread *spread, const struct range *to, long double value)
{
    if (value < to->lowest - !to->digits || value > to->highest)
        return false;
    long double stored = fabsl(value) < to->least ? 0 : range_convert(to, value);
    if (!spread->has_values) {
        spread->low = spread->high = value;
        spread->stored = stored;
        spread->has_values = true;
    }
    *(value < spread->low ? &spread->low : &spread->high) = value;
    return stored == spread->stored;
}

static void note_latest(struct spread *spread, const struct hazard *hazard,
                        const struct strip *strip, size_t index)
{
    spread->latest = (struct loss){1, strip_position(strip, index), hazard,
                                   number_read(&hazard->from, strip->first + index * strip->stride),
                                   spread->stored};
}

static bool takes_in(struct spread *spread, const struct range *to, long double value)
{
    return (spread->has_values && value >= spread->low && value <= spread->high) ||
           widen(spread, to, value);
}

static bool each_stays(struct spread *spread, const struct hazard *hazard,
                       const struct strip *strip)
{
    for (size_t i = 0; i < strip->count; i++) {
        long double value = number_read(&hazard->from, strip->first + i * strip->stride);
        spread->has_zeros |= value == 0;
        if (value == 0 || !isfinite(value))
            continue;
        if (!takes_in(spread, &hazard->to, value))
            return false;
        if (!spread->latest.count)
            note_latest(spread, hazard, strip, i);
    }
    return true;
}

static long double value_of_lane(struct number_type type, uint64_t bits)
{
    type.swapped = false;
    return number_read(&type, lane_in(&bits, type.size));
}

/* A conversion keeps the order of values, so a block stays together if its extremes do. */
static bool blocks_stay(struct spread *spread, const struct hazard *hazard,
                        const struct strip *strip)
{
    const struct sieve *sieve = &hazard->sieve;

    for (struct block block = {0}; block_next(&block, strip, &hazard->from);) {
        uint64_t first = lane_read(block.lanes.bits, block.size, false);
        /* Values that are followed for long are mostly all the same. */
        bool are_same =
            block_count(&block, &(struct window){first, 1, UINT64_MAX >> (64 - 8 * block.size)},
                        1) == block.count;
        size_t values = are_same ? block.count * window_holds(&sieve->values, first)
                                 : block_count(&block, &sieve->values, 1);
        if (!spread->has_zeros && values < block.count)
            spread->has_zeros = block_count(&block, &sieve->zeros, 1);
        if (!values)
            continue;
        struct extremes extremes =
            are_same ? (struct extremes){first, first}
                     : block.kernels->extremes(block.lanes, &sieve->values, &sieve->order);
        if (!takes_in(spread, &hazard->to, value_of_lane(hazard->from, extremes.lowest)) ||
            !takes_in(spread, &hazard->to, value_of_lane(hazard->from, extremes.highest)))
            return false;
        if (!spread->latest.count)
            note_latest(spread, hazard, strip, block_find_within(&block, &sieve->values, 1));
    }
    return true;
}

static bool stays_together(struct spread *spread, const struct hazard *hazard,
                           const struct strip *strip)
{
    if (!(hazard->sieve.has_lanes ? blocks_stay : each_stays)(spread, hazard, strip))
        return false;
    /* Integers that are 0 and something else have only lost their fractions. */
    return hazard->to.digits || !spread->has_zeros || spread->stored == 0;
}

static bool add_strip(void *context, const struct hazard *hazard, const struct strip *strip)
{
    const struct adding *adding = context;
    struct spreads *spreads = adding->spreads;
    struct spread *spread = &spreads->items[spreads->items[hazard - adding->hazards].leader];

    if (!spread->survives && hazard_can_collapse(hazard) &&
        !stays_together(spread, hazard, strip)) {
        spread->survives = true;
        spreads->open--;
    }
    return spreads->open;
}

void spreads_add(struct spreads *spreads, const struct conversion *conversion,
                 const struct elements *elements)
{
    for (size_t i = 0; i < spreads->count; i++)
        spreads->items[i].latest.count = 0;
    guard_floats();
    each_strip(conversion, elements, add_strip, &(struct adding){spreads, conversion->hazards});
}

bool spread_has_collapsed(const struct spread *spread)
{
    return spread->has_values && !spread->survives &&
           (spread->stored == 0 ||
            spread->high - spread->low > LEAST_SPREAD * fabsl(spread->stored));
}
