#include "checks/conversion/kernels.h"

#include <float.h>
#include <string.h>

#define INLINED static inline __attribute__((always_inline)) TARGET
/* Runs `step` for the offset `at` of each vector. GCC forgets its pragma for this under LTO. */
#define EACH_VECTOR(bytes, step)                                                                   \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        for (size_t end = (bytes) - (bytes) % (8 * VECTOR_BYTES); at < end;) {                     \
            TWICE(TWICE(TWICE(step; at += VECTOR_BYTES;)))                                         \
        }                                                                                          \
        for (; at < (bytes); at += VECTOR_BYTES)                                                   \
            step;                                                                                  \
    } while (0)
#define TWICE(code) code code

#define UNROLLED _Pragma("GCC unroll 4")
#define PASTE(name, suffix) name##_##suffix
#define JOIN(name, suffix) PASTE(name, suffix)
#define NAMED(name) JOIN(name, SET)
#define SIZED(name) JOIN(NAMED(name), BITS)
#define INTEGER_NAME(kind, bits) kind##bits##_t
#define INTEGER(kind, bits) INTEGER_NAME(kind, bits)

#define OF_SIZE(bits)                                                                              \
    {                                                                                              \
        JOIN(NAMED(count), bits), JOIN(NAMED(merge), bits), JOIN(NAMED(extremes), bits),           \
            JOIN(NAMED(tally_integers), bits)                                                      \
    }
#define KERNELS                                                                                    \
    {                                                                                              \
        {OF_SIZE(8), OF_SIZE(16), OF_SIZE(32), OF_SIZE(64)}, NAMED(tally_doubles)                  \
    }

/* Too large for a small thread's stack, and used only under the lock. */
static _Alignas(WIDEST_VECTOR) double changed_wholes[BLOCK_LANES];

/* The compiler takes vectors apart if they are wider than the processor's, so each set has its own
 * width. */
#define SET baseline
#define VECTOR_BYTES 16
#define TARGET
#define CHOOSE_DOUBLES(condition, yes, no)                                                         \
    (DOUBLES) WIDE(choose)((WORDS)(condition), (WORDS)(yes), (WORDS)(no))
#include "checks/conversion/kernels_of_set.def"
const struct kernels baseline_kernels = KERNELS;

#ifdef __x86_64__
#undef SET
#undef VECTOR_BYTES
#undef TARGET
#undef CHOOSE_DOUBLES
#define SET avx2
#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2")))
#define CHOOSE_DOUBLES(condition, yes, no) __builtin_ia32_blendvpd256(no, yes, (DOUBLES)(condition))
#include "checks/conversion/kernels_of_set.def"
static const struct kernels avx2_kernels = KERNELS;
#endif

const struct kernels *best_kernels(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2"))
        return &avx2_kernels;
#endif
    return &baseline_kernels;
}
