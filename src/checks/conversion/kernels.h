/* The loops that look at every value. Each goes through a block of numbers a vector at a time, and
 * works on their bits, so that one loop serves all types of a size. */
#ifndef H5SAN_CHECKS_CONVERSION_KERNELS_H
#define H5SAN_CHECKS_CONVERSION_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WIDEST_VECTOR = 32, /* bytes */
    BLOCK_LANES = 2048  /* few enough for the first cache, and for counting in lanes of one byte */
};

/* `count` bit patterns from `first` on, which may wrap around. `mask` has all of the number's bits,
 * or all but the sign. A zeroed window is empty. */
struct window {
    uint64_t first, count, mask;
};

static inline bool window_holds(const struct window *window, uint64_t bits)
{
    return ((bits - window->first) & window->mask) < window->count;
}

/* Numbers in the machine's byte order. `bytes` is a multiple of WIDEST_VECTOR. */
struct lanes {
    const char *bits;
    size_t bytes;
};

/* What a float with that many digits is to keep. */
struct rounding {
    struct window large; /* magnitudes that fit, but among which not every whole number is kept */
    struct window fill;  /* values that become the fill value */
    unsigned digits;
    bool is_signed, wants_evidence;
};

/* Of the large numbers. A whole one that becomes the fill value is not counted at all. */
struct tally {
    uint64_t wholes, others;
    uint64_t evidence; /* bits of fraction in the whole ones; unless wanted, only a lower bound */
    uint64_t rounded;  /* whole ones that change, apart from floats that are round in decimal */
};

/* Numbers sort as signed integers do once `negative` is flipped in those whose highest bit is set,
 * and `always` in all. */
struct order {
    uint64_t negative, always;
};

struct extremes {
    uint64_t lowest, highest;
};

struct kernels {
    /* For numbers of 1, 2, 4 and 8 bytes. */
    struct sized_kernels {
        size_t (*count)(struct lanes, const struct window *);
        uint64_t (*merge)(struct lanes, const struct window *); /* the OR of those in the window */
        /* Of those in the window, which must hold one. */
        struct extremes (*extremes)(struct lanes, const struct window *, const struct order *);
        struct tally (*tally_integers)(struct lanes, const struct rounding *);
    } sized[4];
    /* The only one that computes with floats, and so needs guard_floats. */
    struct tally (*tally_doubles)(struct lanes, const struct rounding *);
};

/* For SSE2, NEON or whatever the compiler may always use. */
extern const struct kernels baseline_kernels;

/* Those for AVX2 if the processor has it, or else the baseline. */
const struct kernels *best_kernels(void);

#endif
