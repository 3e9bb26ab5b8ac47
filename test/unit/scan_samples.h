/* Seeded buffers of numbers for test_scans.c, with the plan that goes with each. */
#ifndef H5SAN_TEST_UNIT_SCAN_SAMPLES_H
#define H5SAN_TEST_UNIT_SCAN_SAMPLES_H

#include "base/table.h"
#include "checks/conversion/strips.h"

#include <float.h>
#include <math.h>

enum {
    MOST_MEMBERS = 3,
    MOST_ELEMENTS = 3 * BLOCK_LANES,
    LARGEST_ELEMENT = 256,
    KINDS_OF_VALUE = 12
};

struct sample {
    struct hazard hazards[MOST_MEMBERS];
    struct conversion conversion;
    struct elements elements;
    char fill[LARGEST_ELEMENT];
};

static uint64_t drawn;

static uint64_t random_bits(void)
{
    return hash_mix(19, drawn++);
}

static uint64_t random_below(uint64_t limit)
{
    return random_bits() % limit;
}

static struct number_type float_type(size_t size, unsigned digits)
{
    unsigned exponent_bits = 8 * (unsigned)size - digits;

    return (struct number_type){size,
                                true,
                                true,
                                .is_native = size >= sizeof(float),
                                0,
                                digits,
                                8 * (unsigned)size - 1,
                                digits - 1,
                                exponent_bits,
                                (1 << (exponent_bits - 1)) - 1};
}

static struct number_type random_type(void)
{
    static const unsigned floats[][2] = {{8, 53}, {8, 53}, {4, 24}, {4, 24},
                                         {2, 11}, {2, 8},  {1, 4}};
    const unsigned *format = floats[random_below(LENGTH(floats))];
    size_t size = (size_t)1 << random_below(4);
    struct number_type type = {
        size, false, random_below(2), .is_native = true, 0, 8 * (unsigned)size};

    if (!random_below(30))
        return (struct number_type){
            sizeof(long double), true, true, false, true, 0, LDBL_MANT_DIG, .exponent_bits = 15,
            LDBL_MAX_EXP - 1};
    if (random_below(2))
        type = float_type(format[0], format[1]);
    else if (!random_below(10))
        type = (struct number_type){size, false, type.is_signed, .offset = 1, type.digits - 3};
    type.swapped = type.size > 1 && !random_below(5);
    type.is_native &= !type.swapped;
    return type;
}

static struct range range_of_type(struct number_type type)
{
    int digits = (int)type.digits;

    if (!type.is_float) {
        long double span = ldexpl(1, digits - type.is_signed);
        return (struct range){type.is_signed ? -span : 0, span - 1, 0, 1};
    }
    long double highest = ldexpl(2 - ldexpl(1, 1 - digits), type.bias);
    return (struct range){-highest, highest, digits, ldexpl(1, 1 - type.bias - digits)};
}

/* The bits of a number near `value`. */
static uint64_t bits_near(const struct number_type *type, long double value)
{
    struct range range = range_of_type(*type);
    long double size = fabsl(value);

    if (!type->is_float) {
        value = isnan(value) ? 0 : fminl(fmaxl(value, range.lowest), range.highest);
        return (value < 0 ? -(uint64_t)-value : (uint64_t)value) << type->offset;
    }
    uint64_t sign = (uint64_t)(signbit(value) != 0) << type->sign_at;
    if (!(size <= range.highest))
        return sign | ((UINT64_C(1) << type->exponent_bits) - 1) << type->exponent_at |
               isnan(value);
    int exponent = size < ldexpl(1, 1 - type->bias) ? 1 - type->bias : ilogbl(size);
    return sign | (((uint64_t)(exponent + type->bias - 1) << type->exponent_at) +
                   (uint64_t)ldexpl(size, (int)type->exponent_at - exponent));
}

/* Stores the number that is `steps` patterns away from one near `value`. */
static void store(char *at, const struct number_type *type, long double value, uint64_t steps)
{
    bool is_big = (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != type->swapped;

    if (type->size > sizeof(uint64_t)) {
        value = steps ? nextafterl(value, steps == 1 ? INFINITY : -INFINITY) : value;
        memcpy(at, &value, sizeof value);
        return;
    }
    uint64_t bits = bits_near(type, value) + steps;
    for (size_t i = 0; i < type->size; i++)
        at[is_big ? type->size - 1 - i : i] = (char)(bits >> 8 * i);
}

static long double random_fraction(void)
{
    return ldexpl((long double)random_bits(), -64);
}

/* `base` is a number that the target holds, and too large for it to hold the next whole one. */
static void store_of_kind(char *at, const struct hazard *hazard, unsigned kind, long double base)
{
    const struct range *to = &hazard->to;
    long double sign = random_below(4) ? 1 : -1, gap = ldexpl(1, ilogbl(base) + 1 - to->digits);
    const long double limits[] = {to->highest,
                                  to->highest + 1,
                                  to->lowest,
                                  to->lowest - 1,
                                  ldexpl(1, to->digits),
                                  to->least,
                                  1e6L,
                                  ldexpl(1, (int)hazard->from.digits - 1)};
    const long double values[KINDS_OF_VALUE] = {
        0,
        base,
        sign * random_fraction() * 7,
        to->least * random_fraction(),
        base + gap * (long double)random_below(1000),
        base + (long double)random_below(1000),
        base * (1 + random_fraction()),
        sign * (long double)random_below(1100000) * powl(10, (long double)random_below(13)),
        random_below(2) ? NAN : sign * INFINITY,
        base + sign * gap * (long double)random_below(5) / 4,
        limits[random_below(LENGTH(limits))],
        sign * ldexpl(random_fraction(), (int)random_below(150))};

    store(at, &hazard->from, values[kind], kind >= 9 ? random_below(3) - 1 : 0);
}

/* Mostly one kind of value, in stretches, with few or many of another among them. */
static void fill_member(struct sample *sample, const struct hazard *hazard, char *buffer)
{
    unsigned usual = (unsigned)random_below(KINDS_OF_VALUE),
             rare = (unsigned)random_below(KINDS_OF_VALUE);
    uint64_t count = sample->elements.count,
             rarity = 1 + random_below(random_below(2) ? 20 : count),
             change = random_below(3 * count);
    long double base = ldexpl((random_below(4) ? 1 : -1) * (long double)(4 + random_below(4)),
                              hazard->to.digits - 2 + (int)random_below(random_below(2) ? 4 : 42));

    for (size_t item = 0; item < hazard->count; item++)
        store(sample->fill + hazard->offset + item * hazard->size, &hazard->from,
              random_below(4)   ? base
              : random_below(2) ? NAN
                                : INFINITY,
              0);
    for (uint64_t i = 0; i < count; i++) {
        char *at = buffer + i * sample->conversion.source_size + hazard->offset;
        bool is_rare = !random_below(rarity);
        if (i == change)
            usual = (unsigned)random_below(KINDS_OF_VALUE);
        /* Long stretches repeat, which saves time. */
        if (i > 64 && !is_rare && (i < change || i > change + 64))
            memcpy(at, at - (1 + random_below(64)) * sample->conversion.source_size,
                   hazard->count * hazard->size);
        else
            for (size_t item = 0; item < hazard->count; item++)
                store_of_kind(at + item * hazard->size, hazard, is_rare ? rare : usual, base);
    }
}

static void add_member(struct sample *sample, size_t index)
{
    struct conversion *conversion = &sample->conversion;
    struct hazard *hazard = &sample->hazards[index];
    bool is_usual = !random_below(4);

    hazard->from = is_usual ? float_type(8, 53) : random_type();
    hazard->to = range_of_type(is_usual ? float_type(4, 24) : random_type());
    hazard->size = hazard->from.size;
    hazard->count = random_below(5) ? 1 : 2 + random_below(3);
    hazard->offset = conversion->source_size + !random_below(6);
    hazard->member[0] = (char)('a' + index);
    sieve_make(&hazard->sieve, &hazard->from, &hazard->to);
    conversion->source_size = hazard->offset + hazard->count * hazard->size;
    conversion->values += hazard->count;
}

/* The caller frees `elements.buffer`, which has no room to spare. */
static void make_sample(struct sample *sample)
{
    size_t members = random_below(4) ? 1 : 2 + random_below(MOST_MEMBERS - 1);

    *sample = (struct sample){.conversion = {sample->hazards, members}};
    for (size_t i = 0; i < members; i++)
        add_member(sample, i);
    sample->elements.count =
        1 + random_below(random_below(12) ? 1 + random_below(70) : MOST_ELEMENTS);
    char *buffer = calloc(sample->elements.count, sample->conversion.source_size);
    for (size_t i = 0; buffer && i < members; i++)
        fill_member(sample, &sample->hazards[i], buffer);
    sample->elements.buffer = buffer;
    sample->elements.fill = random_below(3) ? NULL : sample->fill;
}

#endif
