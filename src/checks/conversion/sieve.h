/* Says in bit patterns which numbers of one type another cannot keep. Testing those takes no
 * floating-point arithmetic, and is the same work for every pair of types. */
#ifndef H5SAN_CHECKS_CONVERSION_SIEVE_H
#define H5SAN_CHECKS_CONVERSION_SIEVE_H

#include "checks/conversion/kernels.h"
#include "checks/conversion/range.h"

#include <string.h>

enum {
    CLAMP_WINDOWS = 2,
    NON_FINITE_WINDOWS = 3
};

struct sieve {
    bool has_lanes;        /* otherwise nothing below is set */
    bool can_round;        /* a whole number may be reported as rounded */
    struct window doubted; /* at least all that is clamped or large */
    struct window clamped[CLAMP_WINDOWS];
    struct window large;     /* see struct rounding */
    struct window roundable; /* those of them in which a float has room for a fraction */
    struct window values;    /* neither zero, infinite nor NaN */
    struct window zeros;
    struct window tiny; /* at least all the values that become 0 */
    struct order order;
    uint64_t apart; /* floats this many patterns apart in size stay apart, unless both are tiny */
};

/* Whether it has 1, 2, 4 or 8 bytes, no padding, and its fields in the usual order. */
bool number_has_lanes(const struct number_type *from);

/* The callers of the next two hold floating-point traps. */
void sieve_make(struct sieve *sieve, const struct number_type *from, const struct range *to);

/* The values that become `fill`, for a source of integers or doubles. Empty if that is not large.
 */
struct window sieve_fill(const struct number_type *from, const struct range *to, const void *fill);

/* NaN and each infinity, for a float that has lanes; then all of them. */
struct window sieve_non_finite(const struct number_type *from,
                               struct window kinds[NON_FINITE_WINDOWS]);

/* Every pattern but those from `first` to `last`. */
struct window window_outside(const struct number_type *from, uint64_t first, uint64_t last);

#define READ_LANE(type, swap)                                                                      \
    case sizeof(type): {                                                                           \
        type bits;                                                                                 \
        memcpy(&bits, value, sizeof bits);                                                         \
        return swapped ? swap(bits) : bits;                                                        \
    }

/* A number's bits in the machine's byte order. */
static inline uint64_t lane_read(const void *value, size_t size, bool swapped)
{
    switch (size) {
        READ_LANE(uint64_t, __builtin_bswap64)
        READ_LANE(uint32_t, __builtin_bswap32)
        READ_LANE(uint16_t, __builtin_bswap16)
    default:
        return *(const uint8_t *)value;
    }
}

#undef READ_LANE

/* Where the lowest `size` bytes of `bits` lie. */
static inline const char *lane_in(const uint64_t *bits, size_t size)
{
    return (const char *)bits + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof *bits - size : 0);
}

#endif
