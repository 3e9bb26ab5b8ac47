#include "checks/conversion/sieve.h"

#include "base/table.h"

#include <math.h>

bool number_has_lanes(const struct number_type *from)
{
    return from->size <= sizeof(uint64_t) && !(from->size & (from->size - 1)) && !from->offset &&
           from->digits + from->exponent_bits == 8 * from->size &&
           (!from->is_float ||
            (from->sign_at == 8 * from->size - 1 && from->exponent_at == from->digits - 1));
}

static uint64_t sign_bit(const struct number_type *from)
{
    return UINT64_C(1) << (8 * from->size - 1);
}

static uint64_t all_bits(const struct number_type *from)
{
    return 2 * sign_bit(from) - 1;
}

static uint64_t infinity_bits(const struct number_type *from)
{
    return sign_bit(from) - (UINT64_C(1) << from->exponent_at);
}

struct window window_outside(const struct number_type *from, uint64_t first, uint64_t last)
{
    return (struct window){last + 1, (first - last - 1) & all_bits(from), all_bits(from)};
}

/* The patterns after `below`, up to `last`. */
static struct window window_after(uint64_t below, uint64_t last, uint64_t mask)
{
    return (struct window){below + 1, last > below ? last - below : 0, mask};
}

/* The bits of the largest finite float that is at most `size`, or if `strictly`, below it. */
static uint64_t float_up_to(const struct number_type *from, long double size, bool strictly)
{
    if (size == 0)
        return 0;
    int exponent = ilogbl(size) > 1 - from->bias ? ilogbl(size) : 1 - from->bias;
    if (!isfinite(size) || exponent + from->bias >= (1 << from->exponent_bits) - 1)
        return infinity_bits(from) - 1;
    long double mantissa = ldexpl(size, (int)from->exponent_at - exponent);
    return ((uint64_t)(exponent + from->bias - 1) << from->exponent_at) + (uint64_t)mantissa -
           (strictly && mantissa == truncl(mantissa));
}

/* The largest whose whole part is at most `limit`. */
static uint64_t float_truncated_to(const struct number_type *from, long double limit)
{
    return larger(float_up_to(from, limit, false), float_up_to(from, limit + 1, true));
}

static void sieve_float_to_integer(struct sieve *sieve, const struct number_type *from,
                                   const struct range *to)
{
    uint64_t sign = sign_bit(from), all = all_bits(from);
    uint64_t highest = float_truncated_to(from, to->highest);

    sieve->clamped[0] = window_after(highest, sign - 1, all);
    sieve->clamped[1] = window_after(sign | float_truncated_to(from, -to->lowest), all, all);
    sieve->doubted =
        window_after(highest, to->lowest < 0 ? sign - 1 : all, to->lowest < 0 ? sign - 1 : all);
}

static void sieve_float_to_float(struct sieve *sieve, const struct number_type *from,
                                 const struct range *to)
{
    uint64_t mask = sign_bit(from) - 1, finite = infinity_bits(from) - 1;
    uint64_t highest = float_up_to(from, to->highest, false),
             exact = float_up_to(from, ldexpl(1, to->digits), false),
             roundable =
                 smaller(highest, float_up_to(from, ldexpl(1, (int)from->digits - 1), true));

    sieve->clamped[0] = window_after(highest, finite, mask);
    sieve->doubted = window_after(smaller(exact, highest), finite, mask);
    sieve->large = window_after(exact, highest, mask);
    sieve->roundable = window_after(exact, roundable, mask);
    /* Up to a million, every whole number is round in decimal. */
    sieve->can_round = sieve->roundable.count && roundable > float_up_to(from, 1e6L, false);
}

static void sieve_floats(struct sieve *sieve, const struct number_type *from,
                         const struct range *to)
{
    uint64_t mask = sign_bit(from) - 1;

    sieve->values = window_after(0, infinity_bits(from) - 1, mask);
    sieve->zeros = (struct window){0, 1, mask};
    sieve->tiny = window_after(0, float_up_to(from, to->least, false), mask);
    sieve->order.negative = mask;
    sieve->apart = to->digits
                       ? UINT64_C(2) << (from->digits - smaller(from->digits, (unsigned)to->digits))
                       : UINT64_C(1) << from->exponent_at;
    if (to->digits)
        sieve_float_to_float(sieve, from, to);
    else
        sieve_float_to_integer(sieve, from, to);
}

static uint64_t integer_up_to(long double size, uint64_t most)
{
    return size >= (long double)most ? most : (uint64_t)size;
}

static struct window integers_outside(const struct number_type *from, long double lowest,
                                      long double highest)
{
    return window_outside(from, -integer_up_to(-lowest, from->is_signed ? sign_bit(from) : 0),
                          integer_up_to(highest, all_bits(from) >> from->is_signed));
}

static void sieve_integers(struct sieve *sieve, const struct number_type *from,
                           const struct range *to)
{
    uint64_t all = all_bits(from), largest = from->is_signed ? sign_bit(from) : all;
    long double exact = fminl(ldexpl(1, to->digits), to->highest);

    sieve->values = window_outside(from, 0, 0);
    sieve->zeros = (struct window){0, 1, all};
    sieve->order.always = from->is_signed ? 0 : sign_bit(from);
    sieve->doubted = sieve->clamped[0] = integers_outside(from, to->lowest, to->highest);
    if (!to->digits)
        return;
    sieve->doubted = integers_outside(from, -exact, exact);
    sieve->tiny = to->least > 1 ? sieve->values : (struct window){0};
    sieve->large =
        window_after(integer_up_to(exact, largest), integer_up_to(to->highest, largest), all);
    sieve->can_round = sieve->large.count;
}

void sieve_make(struct sieve *sieve, const struct number_type *from, const struct range *to)
{
    *sieve = (struct sieve){number_has_lanes(from)};
    if (sieve->has_lanes && from->is_float)
        sieve_floats(sieve, from, to);
    else if (sieve->has_lanes)
        sieve_integers(sieve, from, to);
}

/* How many of the source's numbers on one side of `fill` become it. The target's next number is
 * `gap` away, and `steps` of the source's. The answer depends on the rounding mode and on ties. */
static uint64_t reach(const struct range *to, long double fill, long double gap, uint64_t steps)
{
    const uint64_t guesses[] = {steps - 1, steps / 2, steps / 2 - 1};

    for (size_t i = 0; steps > 1 && i < LENGTH(guesses); i++)
        if (range_convert(to, fill + gap / (long double)steps * (long double)guesses[i]) == fill)
            return guesses[i];
    return 0;
}

struct window sieve_fill(const struct number_type *from, const struct range *to, const void *fill)
{
    uint64_t bits = lane_read(fill, from->size, from->swapped);
    long double value = bits ? number_read(from, fill) : 0;

    if (value == 0 || !isfinite(value) || ilogbl(value) < to->digits ||
        range_convert(to, value) != value)
        return (struct window){0};
    long double outwards = copysignl(ldexpl(1, ilogbl(value) + 1 - to->digits), value),
                inwards = -outwards / (fabsl(value) == ldexpl(1, ilogbl(value)) ? 2 : 1);
    uint64_t steps = from->is_float ? UINT64_C(1) << (from->digits - (unsigned)to->digits) : 0;
    uint64_t in = reach(to, value, inwards, steps ? steps : (uint64_t)fabsl(inwards)),
             out = reach(to, value, outwards, steps ? steps : (uint64_t)fabsl(outwards));
    bool bits_rise_inwards = !from->is_float && value < 0;

    if (bits_rise_inwards && bits == sign_bit(from))
        out = 0;
    return (struct window){bits - (bits_rise_inwards ? out : in), in + 1 + out, all_bits(from)};
}

struct window sieve_non_finite(const struct number_type *from,
                               struct window kinds[NON_FINITE_WINDOWS])
{
    uint64_t infinity = infinity_bits(from), sign = sign_bit(from);

    kinds[0] = window_after(infinity, sign - 1, sign - 1);
    kinds[1] = (struct window){infinity, 1, all_bits(from)};
    kinds[2] = (struct window){sign | infinity, 1, all_bits(from)};
    return window_after(infinity - 1, sign - 1, sign - 1);
}
