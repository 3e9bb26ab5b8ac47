#include "checks/conversion/scan.h"

#include "base/table.h"
#include "checks/conversion/blocks.h"
#include "hdf5/digest.h"

#include <float.h>
#include <math.h>

enum {
    ENOUGH_EVIDENCE = 8, /* one measurement in 256 has that many zeros by chance */
    WHOLES_PER_OTHER = 9,
    FEW_VALUES = 32
};

struct scan {
    struct losses *losses;
    struct tally large; /* the numbers that are too large for the target's mantissa */
    uint64_t most_values;
    /* A tally matters only if something is rounded, so blocks that round nothing go without. */
    bool tallies_all, has_skipped;
    /* The last block needed that, so the next is spared the cheaper test before it. */
    bool expects_doubt, expects_tally;
};

void loss_add(struct loss *loss, struct loss found)
{
    uint64_t count = loss->count;

    if (loss_may_start(loss, found.position))
        *loss = found;
    loss->count = count + found.count;
}

/* Among large measurements, some are whole by chance. */
static bool are_measurements(const struct scan *scan, uint64_t wholes)
{
    return scan->large.others > wholes / WHOLES_PER_OTHER;
}

static long double clamped_value(const struct hazard *hazard, long double before)
{
    const struct number_type *from = &hazard->from;
    const struct range *to = &hazard->to;

    if (hazard->wraps)
        return before - copysignl(ldexpl(1, (int)from->digits), before);
    /* HDF5 compares with the limit as a float, finds this one equal, and leaves it to C. */
    if (from->is_float && from->is_native && !to->digits && before == to->highest + 1 &&
        ilogbl(before) > (int)from->digits)
        return NAN;
    return range_convert(to, before);
}

/* `count` numbers are lost, of which the first is at that index. */
ASIDE static void add_numbers(struct scan *scan, enum loss_kind kind, const struct hazard *hazard,
                              const struct strip *strip, size_t index, size_t count)
{
    struct loss *loss = &scan->losses->kinds[kind];
    uint64_t position = strip_position(strip, index);

    if (!loss_may_start(loss, position)) {
        loss->count += count;
        return;
    }
    guard_floats();
    long double before = number_read(&hazard->from, strip->first + index * strip->stride);
    loss_add(loss, (struct loss){count, position, hazard, before,
                                 kind == LOSS_CLAMPED ? clamped_value(hazard, before)
                                                      : range_convert(&hazard->to, before)});
}

/* 1.496e11 is a measurement that happens to be whole; 1700000001 counts something. */
static bool is_round_in_decimal(long double size)
{
    while (size >= 0x1p63L && fmodl(size, 10) == 0)
        size /= 10;
    int64_t digits = size < 0x1p63L ? (int64_t)size : INT64_MAX;
    while (digits >= 1000000 && digits % 10 == 0)
        digits /= 10;
    return digits < 1000000;
}

static inline long double long_double_at(const char *at)
{
    long double value;

    memcpy(&value, at, sizeof value);
    return value;
}

static bool is_rounded(struct scan *scan, const struct hazard *hazard, const char *fill,
                       long double before)
{
    const struct number_type *from = &hazard->from;
    long double after = range_convert(&hazard->to, before);

    if (fill && after == number_read(from, fill))
        return false;
    scan->large.wholes++;
    if (scan->large.evidence < ENOUGH_EVIDENCE)
        scan->large.evidence +=
            from->is_float ? from->digits - 1 - (unsigned)ilogbl(before) : ENOUGH_EVIDENCE;
    return after != before && !(from->is_float && is_round_in_decimal(fabsl(before)));
}

/* The index of the next long double whose size is above `limit`. */
ASIDE static size_t skip_small(const struct strip *strip, size_t index, size_t end,
                               long double limit)
{
    for (const char *at = strip->first + index * strip->stride;
         index < end && !(fabsl(long_double_at(at)) > limit); at += strip->stride)
        index++;
    return index;
}

/* One number at a time, for long double and the types that no kernel fits. */
ASIDE static void judge_each(struct scan *scan, const struct hazard *hazard,
                             const struct strip *strip, size_t start, size_t end)
{
    const struct number_type *from = &hazard->from;
    const struct range *to = &hazard->to;
    const bool is_long_double = from->is_native && from->is_float && from->size > sizeof(double);

    guard_floats();
    const long double exact = to->digits ? fminl(ldexpl(1, to->digits), to->highest) : to->highest,
                      lowest = to->digits ? -exact : to->lowest;
    /* Beyond its own mantissa every float is whole, which then says nothing. */
    const long double always_whole = ldexpl(1, (int)from->digits - 1);
    for (size_t i = start; i < end; i++) {
        if (is_long_double && to->digits &&
            (i = skip_small(strip, i, end,
                            are_measurements(scan, scan->most_values) ? to->highest : exact)) ==
                end)
            break;
        const char *at = strip->first + i * strip->stride;
        long double before = is_long_double ? long_double_at(at) : number_read(from, at);
        long double size = fabsl(before);
        if (before >= lowest && before <= exact)
            continue;
        if (!to->digits || !(size <= to->highest)) {
            if (to->digits ? isfinite(before)
                           : !(truncl(before) >= to->lowest && truncl(before) <= to->highest))
                add_numbers(scan, LOSS_CLAMPED, hazard, strip, i, 1);
        } else if (from->is_float &&
                   (size >= always_whole || (size + 1 / LDBL_EPSILON) - 1 / LDBL_EPSILON != size)) {
            scan->large.others++;
        } else if (is_rounded(scan, hazard, strip->fill, before)) {
            add_numbers(scan, LOSS_ROUNDED, hazard, strip, i, 1);
        }
    }
}

struct tallying {
    struct rounding rounding;
    struct tally (*kernel)(struct lanes, const struct rounding *);
};

static bool rounds_one(const struct block *block, const void *context)
{
    const struct tallying *tallying = context;

    return tallying->kernel(block->lanes, &tallying->rounding).rounded;
}

/* Returns how many large numbers it counted. */
static size_t tally_block(struct scan *scan, const struct hazard *hazard, const struct strip *strip,
                          const struct block *block)
{
    const struct number_type *from = &hazard->from;
    /* Beside one that is not whole, a finding takes so many whole ones that they are evidence. */
    struct tallying tallying = {
        {hazard->sieve.large, .digits = (unsigned)hazard->to.digits, from->is_signed,
         scan->large.evidence < ENOUGH_EVIDENCE && !scan->large.others},
        from->is_float ? block_kernels->tally_doubles : block->kernels->tally_integers};

    if (from->is_float || strip->fill)
        guard_floats();
    if (strip->fill)
        tallying.rounding.fill = sieve_fill(from, &hazard->to, strip->fill);
    struct tally tally = tallying.kernel(block->lanes, &tallying.rounding);
    scan->large.wholes += tally.wholes;
    scan->large.others += tally.others;
    scan->large.evidence += from->is_float ? tally.evidence : tally.wholes * ENOUGH_EVIDENCE;
    if (tally.rounded) {
        bool may_start =
            loss_may_start(&scan->losses->kinds[LOSS_ROUNDED], strip_position(strip, block->start));
        add_numbers(scan, LOSS_ROUNDED, hazard, strip,
                    may_start ? block_find(block, rounds_one, &tallying) : block->start,
                    tally.rounded);
    }
    return tally.wholes + tally.others;
}

static bool count_clamps(struct scan *scan, const struct hazard *hazard, const struct strip *strip,
                         const struct block *block)
{
    const struct window *clamped = hazard->sieve.clamped;
    size_t count = block_count(block, clamped, CLAMP_WINDOWS);

    if (!count)
        return false;
    bool may_start =
        loss_may_start(&scan->losses->kinds[LOSS_CLAMPED], strip_position(strip, block->start));
    add_numbers(scan, LOSS_CLAMPED, hazard, strip,
                may_start ? block_find_within(block, clamped, CLAMP_WINDOWS) : block->start, count);
    return true;
}

/* Sets `has_large` if it comes across a large one. */
static bool needs_tally(struct scan *scan, const struct hazard *hazard, const struct block *block,
                        bool *has_large)
{
    const struct sieve *sieve = &hazard->sieve;

    if (!sieve->large.count)
        return false;
    if (are_measurements(scan, scan->most_values)) {
        *has_large = true;
        return false;
    }
    if (!hazard->from.is_float || scan->tallies_all || (scan->expects_tally && sieve->can_round))
        return true;
    uint64_t merged = sieve->can_round ? block->kernels->merge(block->lanes, &sieve->roundable) : 0;
    *has_large = merged;
    if (merged && merged << (64 - (hazard->from.digits - (unsigned)hazard->to.digits)))
        return true;
    scan->has_skipped = true;
    return false;
}

static bool is_double(const struct number_type *type)
{
    return type->digits == DBL_MANT_DIG && type->bias == DBL_MAX_EXP - 1;
}

static void scan_block(struct scan *scan, const struct hazard *hazard, const struct strip *strip,
                       const struct block *block)
{
    const struct number_type *from = &hazard->from;
    bool has_large = false;

    if (!scan->expects_doubt && !block_count(block, &hazard->sieve.doubted, 1))
        return;
    bool tallies = needs_tally(scan, hazard, block, &has_large);
    if (tallies && from->is_float && !(is_double(from) && hazard->sieve.can_round)) {
        judge_each(scan, hazard, strip, block->start, block->start + block->count);
        return;
    }
    size_t large = tallies ? tally_block(scan, hazard, strip, block) : 0;
    /* A tally leaves out the fill values that may have called for it. */
    scan->expects_tally = large || (tallies && strip->fill);
    scan->expects_doubt = (large < block->count && count_clamps(scan, hazard, strip, block)) ||
                          has_large || scan->expects_tally;
}

static void scan_numbers(struct scan *scan, const struct hazard *hazard, const struct strip *strip)
{
    if (!hazard->sieve.has_lanes) {
        judge_each(scan, hazard, strip, 0, strip->count);
        return;
    }
    for (struct block block = {0}; block_next(&block, strip, &hazard->from);)
        scan_block(scan, hazard, strip, &block);
}

static size_t text_length(const struct hazard *hazard, const char *string)
{
    size_t length = string_length(string, hazard->size, hazard->padding);

    while (hazard->blanks_pad && length && (string[length - 1] == ' ' || !string[length - 1]))
        length--;
    return length;
}

ASIDE static void scan_strings(struct losses *losses, const struct hazard *hazard,
                               const struct strip *strip)
{
    struct loss *cut = &losses->kinds[LOSS_CUT];

    for (size_t i = 0; i < strip->count; i++) {
        const char *string = strip->first + i * strip->stride;
        if (!string[hazard->room] && hazard->padding != H5T_STR_SPACEPAD)
            continue;
        size_t length = text_length(hazard, string);
        if (length <= hazard->room)
            continue;
        uint64_t position = strip_position(strip, i);
        if (loss_may_start(cut, position)) {
            memcpy(losses->quote, string, smaller(length, sizeof losses->quote));
            *cut = (struct loss){cut->count, position, hazard, .quote = losses->quote, length};
        }
        cut->count++;
    }
}

static void judge_names(struct losses *losses, const struct hazard *hazard,
                        const struct strip *strip, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        const char *value = strip->first + i * strip->stride;
        if (hazard_names(hazard, value))
            continue;
        guard_floats();
        /* HDF5 sets every bit. */
        long double before = number_read(&hazard->from, value),
                    after = hazard->to.lowest < 0 ? -1 : hazard->to.highest;
        if (before != after)
            loss_add(&losses->kinds[LOSS_UNNAMED],
                     (struct loss){1, strip_position(strip, i), hazard, before, after});
    }
}

ASIDE static void scan_enumeration(struct losses *losses, const struct hazard *hazard,
                                   const struct strip *strip)
{
    if (!hazard->sieve.has_lanes) {
        judge_names(losses, hazard, strip, 0, strip->count);
        return;
    }
    for (struct block block = {0}; block_next(&block, strip, &hazard->from);)
        if (block_count(&block, &hazard->sieve.doubted, 1))
            judge_names(losses, hazard, strip, block.start, block.start + block.count);
}

static bool scan_strip(void *context, const struct hazard *hazard, const struct strip *strip)
{
    struct scan *scan = context;

    if (hazard->is_string)
        scan_strings(scan->losses, hazard, strip);
    else if (hazard->named)
        scan_enumeration(scan->losses, hazard, strip);
    else
        scan_numbers(scan, hazard, strip);
    return true;
}

ASIDE static struct scan scan_all(struct losses *losses, const struct conversion *conversion,
                                  const struct elements *elements, bool tallies_all)
{
    struct scan scan = {losses,
                        .most_values = saturating_product(elements->count, conversion->values),
                        tallies_all};

    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        losses->kinds[kind].count = 0;
    each_strip(conversion, elements, scan_strip, &scan);
    return scan;
}

/* For a few numbers, setting the kernels to work would be most of the cost. */
static bool are_few_and_kept(const struct conversion *conversion, const struct elements *elements)
{
    if (elements->selection || elements->count > FEW_VALUES || conversion->values > FEW_VALUES ||
        elements->count * conversion->values > FEW_VALUES)
        return false;
    for (size_t i = 0; i < conversion->hazard_count; i++) {
        const struct hazard *hazard = &conversion->hazards[i];
        const char *at = (const char *)elements->buffer + hazard->offset;
        if (!hazard->sieve.has_lanes || hazard->count != 1)
            return false;
        for (size_t n = 0; n < elements->count; n++, at += conversion->source_size)
            if (window_holds(&hazard->sieve.doubted,
                             lane_read(at, hazard->size, hazard->from.swapped)))
                return false;
    }
    return true;
}

bool losses_find(struct losses *losses, const struct conversion *conversion,
                 const struct elements *elements)
{
    struct loss *kinds = losses->kinds;

    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        kinds[kind].count = 0;
    if (are_few_and_kept(conversion, elements))
        return false;
    struct scan scan = scan_all(losses, conversion, elements, false);
    if (kinds[LOSS_ROUNDED].count && scan.has_skipped && !are_measurements(&scan, scan.most_values))
        scan = scan_all(losses, conversion, elements, true);
    if (are_measurements(&scan, scan.large.wholes) || scan.large.evidence < ENOUGH_EVIDENCE)
        kinds[LOSS_ROUNDED].count = 0;
    return kinds[LOSS_CLAMPED].count || kinds[LOSS_ROUNDED].count || kinds[LOSS_CUT].count ||
           kinds[LOSS_UNNAMED].count;
}
