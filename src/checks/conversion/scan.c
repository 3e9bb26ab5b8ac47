#include "checks/conversion/scan.h"

#include "base/table.h"
#include "hdf5/digest.h"
#include "hdf5/facts.h"

#include <float.h>
#include <math.h>

enum {
    ENOUGH_EVIDENCE = 8 /* one measurement in 256 has that many zeros by chance */
};

void loss_add(struct loss *loss, struct loss found)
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

/* `size` is too large for the target to keep every whole number. Beyond its own mantissa every
 * float is whole, which then says nothing. */
static bool counts_something(struct losses *losses, const struct number_type *from,
                             long double size)
{
    int spare_bits = from->is_float ? (int)from->digits - 1 - ilogbl(size) : ENOUGH_EVIDENCE;
    bool is_whole = spare_bits > 0 && size == truncl(size);

    ++*(is_whole ? &losses->large_wholes : &losses->large_others);
    losses->evidence += is_whole ? (unsigned)spare_bits : 0;
    return is_whole;
}

static void judge_number(struct losses *losses, const struct hazard *hazard,
                         const struct strip *strip, size_t index)
{
    const char *value = strip->first + index * strip->stride;
    uint64_t position = strip_position(strip, index);
    const struct number_type *from = &hazard->from;
    const struct range *to = &hazard->to;
    long double before = number_read(from, value), after;

    if ((before >= hazard->low && before <= hazard->high) || (to->digits && !isfinite(before)))
        return;
    if (to->digits ? fabsl(before) > to->highest
                   : !(truncl(before) >= to->lowest && truncl(before) <= to->highest)) {
        /* HDF5 compares with the limit as a float, finds this one equal, and leaves it to C. */
        bool is_undefined = from->is_float && from->is_native && !to->digits &&
                            before == to->highest + 1 && ilogbl(before) > (int)from->digits;
        after = is_undefined ? NAN : range_convert(to, before);
        if (hazard->wraps)
            after = before - copysignl(ldexpl(1, (int)from->digits), before);
        loss_add(&losses->kinds[LOSS_CLAMPED],
                 (struct loss){0, position, hazard, value, before, after});
    } else if (to->digits && fabsl(before) > ldexpl(1, to->digits) &&
               !(strip->fill && range_convert(to, before) == number_read(from, strip->fill)) &&
               counts_something(losses, from, fabsl(before)) &&
               (after = range_convert(to, before)) != before &&
               !(from->is_float && is_round_in_decimal(before))) {
        loss_add(&losses->kinds[LOSS_ROUNDED],
                 (struct loss){0, position, hazard, value, before, after});
    }
}

/* The usual case, float64 measurements, never needs the slow arithmetic of judge_number. */
static void scan_doubles(struct losses *losses, const struct hazard *hazard, struct strip strip)
{
    const double exact = hazard->high, highest = (double)hazard->to.highest;
    const double always_whole = 1 / DBL_EPSILON;
    uint64_t large_others = 0;

    for (size_t i = 0; i < strip.count; i++) {
        double size;
        memcpy(&size, strip.first + i * strip.stride, sizeof size);
        size = fabs(size);
        if (!isgreater(size, exact))
            continue;
        if (size <= highest && (size >= always_whole || size != (double)(int64_t)size))
            large_others++;
        else
            judge_number(losses, hazard, &strip, i);
    }
    losses->large_others += large_others;
}

/* Native values are sieved in their own arithmetic. An unsigned one that looks negative here is
 * left to judge_number. */
static bool is_within(const struct number_type *type, const char *value, double low, double high)
{
    union {
        double f64;
        float f32;
        int64_t i64;
        int32_t i32;
        int16_t i16;
    } as;
    double number;

    if (type->size == sizeof as.f64) {
        memcpy(&as, value, sizeof as.f64);
        number = type->is_float ? as.f64 : (double)as.i64;
    } else if (type->size == sizeof as.f32) {
        memcpy(&as, value, sizeof as.f32);
        number = type->is_float ? (double)as.f32 : (double)as.i32;
    } else if (type->size == sizeof as.i16) {
        memcpy(&as, value, sizeof as.i16);
        number = as.i16;
    } else {
        number = *(const signed char *)value;
    }
    return isgreaterequal(number, low) && islessequal(number, high);
}

static void scan_numbers(struct losses *losses, const struct hazard *hazard, struct strip strip)
{
    const struct number_type from = hazard->from;
    const double low = hazard->low, high = hazard->high;
    bool can_sieve = from.is_native && from.size <= sizeof(double);

    if (can_sieve && from.is_float && from.size == sizeof(double) && hazard->to.digits) {
        scan_doubles(losses, hazard, strip);
        return;
    }
    for (size_t i = 0; i < strip.count; i++)
        if (!can_sieve || !is_within(&from, strip.first + i * strip.stride, low, high))
            judge_number(losses, hazard, &strip, i);
}

size_t hazard_text_length(const struct hazard *hazard, const char *string)
{
    size_t length = string_length(string, hazard->size, hazard->padding);

    while (hazard->blanks_pad && length && (string[length - 1] == ' ' || !string[length - 1]))
        length--;
    return length;
}

static void scan_strings(struct losses *losses, const struct hazard *hazard, struct strip strip)
{
    for (size_t i = 0; i < strip.count; i++) {
        const char *string = strip.first + i * strip.stride;
        if (hazard_text_length(hazard, string) > hazard->room)
            loss_add(&losses->kinds[LOSS_CUT],
                     (struct loss){0, strip_position(&strip, i), hazard, string});
    }
}

static void scan_enumeration(struct losses *losses, const struct hazard *hazard, struct strip strip)
{
    for (size_t i = 0; i < strip.count; i++) {
        const char *value = strip.first + i * strip.stride;
        if (hazard_names(hazard, value))
            continue;
        /* HDF5 sets every bit. */
        long double before = number_read(&hazard->from, value),
                    after = hazard->to.lowest < 0 ? -1 : hazard->to.highest;
        if (before != after)
            loss_add(&losses->kinds[LOSS_UNNAMED],
                     (struct loss){0, strip_position(&strip, i), hazard, value, before, after});
    }
}

static bool scan_strip(void *losses, const struct hazard *hazard, struct strip strip)
{
    if (hazard->is_string)
        scan_strings(losses, hazard, strip);
    else if (hazard->named)
        scan_enumeration(losses, hazard, strip);
    else
        scan_numbers(losses, hazard, strip);
    return true;
}

void losses_find(struct losses *losses, const struct conversion *conversion,
                 const struct elements *elements)
{
    each_strip(conversion, elements, scan_strip, losses);
    /* Among large measurements, some are whole by chance. */
    if (losses->large_others > losses->large_wholes / 9 || losses->evidence < ENOUGH_EVIDENCE)
        losses->kinds[LOSS_ROUNDED].count = 0;
}
