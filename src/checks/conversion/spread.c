#include "checks/conversion/spread.h"

#include "base/table.h"
#include "runtime/session.h"

#include <math.h>

/* Values that are closer than this, relative to their size, are one value and its noise. */
#define LEAST_SPREAD 1e-10L

struct adding {
    struct spreads *spreads;
    const struct hazard *hazards;
};

static bool can_collapse(const struct hazard *hazard)
{
    return !hazard->is_string && !hazard->named && !hazard->inner_count &&
           (hazard->from.is_float || hazard->to.digits);
}

uint64_t spreads_plan(const struct conversion *conversion)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < conversion->hazard_count; i++)
        if (can_collapse(&conversion->hazards[i]))
            hash = hash_string(hash_mix(hash_mix(hash, i), conversion->hazard_count),
                               conversion->hazards[i].member);
    return hash;
}

bool spreads_start(struct spreads *spreads, const struct conversion *conversion)
{
    const struct hazard *hazards = conversion->hazards;

    *spreads = (struct spreads){0};
    spreads->items = allocation_noted(calloc(conversion->hazard_count, sizeof *spreads->items));
    if (!spreads->items)
        return false;
    spreads->plan = spreads_plan(conversion);
    spreads->count = conversion->hazard_count;
    for (size_t i = 0; i < spreads->count; i++) {
        struct spread *spread = &spreads->items[i];
        /* In an array of compounds, a member has a hazard for each item. */
        while (spread->leader < i &&
               !(can_collapse(&hazards[spread->leader]) &&
                 strcmp(hazards[spread->leader].member, hazards[i].member) == 0))
            spread->leader++;
        spread->survives = spread->leader < i || !can_collapse(&hazards[i]);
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

static bool stays_together(struct spread *spread, const struct hazard *hazard, struct strip strip)
{
    bool is_double =
        hazard->from.is_native && hazard->from.is_float && hazard->size == sizeof(double);

    for (size_t i = 0; i < strip.count; i++) {
        const char *at = strip.first + i * strip.stride;
        double plain = 0;
        if (is_double)
            memcpy(&plain, at, sizeof plain);
        long double value = is_double ? plain : number_read(&hazard->from, at);
        spread->has_zeros |= value == 0;
        if (value == 0 || !isfinite(value))
            continue;
        if (!(spread->has_values && value >= spread->low && value <= spread->high) &&
            !widen(spread, &hazard->to, value))
            return false;
        if (!spread->latest.count)
            spread->latest =
                (struct loss){1, strip_position(&strip, i), hazard, at, value, spread->stored};
    }
    /* Integers that are 0 and something else have only lost their fractions. */
    return hazard->to.digits || !spread->has_zeros || spread->stored == 0;
}

static bool add_strip(void *context, const struct hazard *hazard, struct strip strip)
{
    const struct adding *adding = context;
    struct spreads *spreads = adding->spreads;
    struct spread *spread = &spreads->items[spreads->items[hazard - adding->hazards].leader];

    if (!spread->survives && can_collapse(hazard) && !stays_together(spread, hazard, strip)) {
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
    each_strip(conversion, elements, add_strip, &(struct adding){spreads, conversion->hazards});
}

bool spread_has_collapsed(const struct spread *spread)
{
    return spread->has_values && !spread->survives &&
           (spread->stored == 0 ||
            spread->high - spread->low > LEAST_SPREAD * fabsl(spread->stored));
}
