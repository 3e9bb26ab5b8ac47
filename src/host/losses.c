#include "host/losses.h"

#include "base/table.h"

#include <float.h>
#include <math.h>

enum {
    RUNS_AT_ONCE = 128
};

struct scan {
    struct losses *losses;
    const struct conversion *conversion;
    const char *buffer;
};

/* `count` values, `stride` bytes apart; the first is at that position among the selected. */
struct strip {
    const char *first;
    size_t count, stride;
    uint64_t position;
};

static void add(struct loss *loss, struct loss found)
{
    found.count = loss->count + 1;
    if (!loss->count || found.position < loss->position)
        *loss = found;
    loss->count = found.count;
}

/* 1.496e11 is a measurement that happens to be whole; 1700000001 counts something. */
static bool is_round_in_decimal(long double value)
{
    value = fabsl(value);
    while (value >= 10 && fmodl(value, 10) == 0)
        value /= 10;
    return value < 1e6L;
}

static void judge_number(struct losses *losses, const struct hazard *hazard, const char *value,
                         uint64_t position)
{
    const struct range *to = &hazard->to;
    long double before = number_read(&hazard->from, value);
    struct loss loss = {0, position, hazard, value, before, range_convert(to, before)};

    if (to->digits ? isfinite(before) && isinf(loss.after)
                   : !(before > to->lowest - 1 && before < to->highest + 1)) {
        add(&losses->kinds[LOSS_CLAMPED], loss);
        return;
    }
    if (!to->digits || !isfinite(before) || fabsl(before) <= ldexpl(1, to->digits))
        return;
    /* Beyond its own mantissa every float is whole, which then says nothing. */
    int own_digits = hazard->size == sizeof(float) ? FLT_MANT_DIG : DBL_MANT_DIG;
    bool is_whole = !hazard->from.is_float ||
                    (before == truncl(before) && fabsl(before) < ldexpl(1, own_digits - 1));
    ++*(is_whole ? &losses->large_wholes : &losses->large_others);
    if (is_whole && loss.after != before && !(hazard->from.is_float && is_round_in_decimal(before)))
        add(&losses->kinds[LOSS_ROUNDED], loss);
}

/* Values of the usual types are sieved in their own arithmetic. */
static bool is_within(const struct number_type *type, const char *value, double low, double high)
{
    union {
        double f64;
        float f32;
        int64_t i64;
        int32_t i32;
    } as;
    double number;

    if (type->size == sizeof as.f64) {
        memcpy(&as, value, sizeof as.f64);
        number = type->is_float ? as.f64 : (double)as.i64;
    } else {
        memcpy(&as, value, sizeof as.f32);
        number = type->is_float ? (double)as.f32 : (double)as.i32;
    }
    return number >= low && number <= high;
}

static void scan_numbers(struct losses *losses, const struct hazard *hazard, struct strip strip)
{
    const struct number_type from = hazard->from;
    double exact =
        ldexp(1, hazard->to.digits ? (int)smaller((uint64_t)hazard->to.digits, DBL_MANT_DIG - 1)
                                   : DBL_MANT_DIG - 1);
    double high = (double)fminl(hazard->to.highest, exact),
           low = from.is_signed ? (double)fmaxl(hazard->to.lowest, -exact) : 0;
    bool can_sieve = !from.swapped && from.size >= sizeof(float);

    for (size_t i = 0; i < strip.count; i++)
        if (!can_sieve || !is_within(&from, strip.first + i * strip.stride, low, high))
            judge_number(losses, hazard, strip.first + i * strip.stride, strip.position + i);
}

static void scan_strings(struct losses *losses, const struct hazard *hazard, struct strip strip)
{
    for (size_t i = 0; i < strip.count; i++) {
        const char *string = strip.first + i * strip.stride;
        if (string_length(string, hazard->size, hazard->padding) > hazard->room)
            add(&losses->kinds[LOSS_CUT], (struct loss){0, strip.position + i, hazard, string});
    }
}

static bool scan_run(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    const struct scan *scan = context;
    const struct conversion *conversion = scan->conversion;

    for (const struct hazard *hazard = conversion->hazards;
         hazard < conversion->hazards + conversion->hazard_count; hazard++)
        for (size_t i = 0; i < hazard->count; i++)
            (hazard->is_string ? scan_strings : scan_numbers)(
                scan->losses, hazard,
                (struct strip){scan->buffer + offset * conversion->source_size + hazard->offset +
                                   i * hazard->size,
                               count, conversion->source_size, position});
    return true;
}

/* Visits the runs of consecutive selected elements, in the order of the transfer. */
static void each_run(const struct space *selection,
                     bool (*visit)(void *context, uint64_t offset, uint64_t count,
                                   uint64_t position),
                     void *context)
{
    hsize_t offsets[RUNS_AT_ONCE];
    size_t lengths[RUNS_AT_ONCE], runs, elements;
    hid_t copy = space_copy(selection),
          iterator = h5.Ssel_iter_create(copy, 1, H5S_SEL_ITER_SHARE_WITH_DATASPACE);
    bool going = true;

    for (uint64_t position = 0; going && position < selection->count &&
                                h5.Ssel_iter_get_seq_list(iterator, RUNS_AT_ONCE, SIZE_MAX, &runs,
                                                          &elements, offsets, lengths) >= 0 &&
                                runs;)
        for (size_t i = 0; going && i < runs; position += lengths[i++])
            going = visit(context, offsets[i], lengths[i], position);
    h5.Ssel_iter_close(iterator);
    h5.Sclose(copy);
}

void losses_find(struct losses *losses, const struct conversion *conversion, const void *buffer,
                 uint64_t count, const struct space *selection)
{
    struct scan scan = {losses, conversion, buffer};

    if (selection)
        each_run(selection, scan_run, &scan);
    else
        scan_run(&scan, 0, count, 0);
    /* Among large measurements, some are whole by chance. */
    if (losses->large_others > losses->large_wholes / 9)
        losses->kinds[LOSS_ROUNDED].count = 0;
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
