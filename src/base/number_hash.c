/* The numbers' bytes are hashed as words, which take turns in four lanes so that AVX2 gets the
 * same result as the plain loop. */
#include "base/number_hash.h"

#include "base/table.h"

#include <float.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define MULTIPLIER 0x85ebca6bU
#define DOUBLE_INFINITY INT64_C(0x7ff0000000000000)
#define FLOAT_INFINITY 0x7f800000

#define READ(type, at) (*(type *)memcpy(&(type){0}, at, sizeof(type)))

enum {
    SHIFT = 13,
    LANES = 4,
    BLOCK_WORDS = 32 * LANES
};

static size_t size_of(enum number_kind kind)
{
    static const unsigned char sizes[] = {0, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8};

    return sizes[kind];
}

static uint64_t bits_of(enum number_kind kind, const void *number)
{
    switch (kind) {
    case NUMBER_INT8:
        return (uint64_t)READ(int8_t, number);
    case NUMBER_INT16:
        return (uint64_t)READ(int16_t, number);
    case NUMBER_INT32:
        return (uint64_t)READ(int32_t, number);
    case NUMBER_UINT8:
        return READ(uint8_t, number);
    case NUMBER_UINT16:
        return READ(uint16_t, number);
    case NUMBER_FLOAT:
    case NUMBER_UINT32:
        return READ(uint32_t, number);
    default:
        return READ(uint64_t, number);
    }
}

static void copy_bits(uint64_t *bits, const struct number_row *row, enum number_kind kind,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        bits[i] = bits_of(kind, row->first + i * row->stride);
}

void number_bits(uint64_t *restrict bits, const struct number_row *row, size_t count)
{
    if (size_of(row->kind) == sizeof *bits)
        copy_bits(bits, row, NUMBER_UINT64, count);
    else if (row->kind == NUMBER_INT32)
        copy_bits(bits, row, NUMBER_INT32, count);
    else
        copy_bits(bits, row, row->kind, count);
}

long double number_value(enum number_kind kind, uint64_t bits)
{
    if (kind == NUMBER_FLOAT)
        return READ(float, &(uint32_t){(uint32_t)bits});
    if (kind == NUMBER_DOUBLE)
        return READ(double, &bits);
    return kind <= NUMBER_INT64 ? (long double)(int64_t)bits : (long double)bits;
}

static uint64_t bits_as(enum number_kind as, long double value)
{
    if (as == NUMBER_FLOAT)
        return READ(uint32_t, &(float){(float)value});
    if (as == NUMBER_DOUBLE) {
        double near = (double)value, rest = __builtin_isfinite(near) ? (double)(value - near) : 0;
        uint64_t bits = READ(uint64_t, &near);
        return rest ? hash_mix(bits, READ(uint64_t, &rest)) >> 2 : bits;
    }
    bool is_signed = as <= NUMBER_INT64;
    uint64_t highest = UINT64_MAX >> (64 - 8 * size_of(as) + is_signed);
    /* What HDF5 makes of a NaN is undefined, so it gets a value that is seldom meant. */
    if (__builtin_isnan(value))
        return highest / 5 * 4;
    if (value >= 0)
        return value < highest ? (uint64_t)value : highest;
    if (!is_signed)
        return 0;
    return value > (int64_t)~highest ? (uint64_t)(int64_t)value : ~highest;
}

/* The usual conversions go without long doubles, to the same result. */
static uint64_t converted(enum number_kind kind, const char *number, enum number_kind as)
{
    uint64_t bits = bits_of(kind, number);

    if (kind == as)
        return bits;
    if (kind == NUMBER_DOUBLE && as == NUMBER_FLOAT)
        return READ(uint32_t, &(float){(float)READ(double, number)});
    if (kind == NUMBER_FLOAT && as == NUMBER_DOUBLE)
        return READ(uint64_t, &(double){READ(float, number)});
    if (kind > NUMBER_DOUBLE && as == NUMBER_DOUBLE &&
        (size_of(kind) < sizeof bits || bits <= INT64_C(1) << DBL_MANT_DIG))
        return READ(uint64_t, &(double){(double)(int64_t)bits});
    if (kind > NUMBER_DOUBLE && as > NUMBER_DOUBLE && !(bits >> (8 * size_of(as) - 1)))
        return bits;
    return bits_as(as, number_value(kind, bits));
}

/* A NaN gets all bits set. */
static uint64_t with_one_nan(enum number_kind kind, uint64_t word)
{
    if (kind == NUMBER_DOUBLE && (word & INT64_MAX) > DOUBLE_INFINITY)
        return UINT64_MAX;
    for (unsigned shift = 0; kind == NUMBER_FLOAT && shift < 64; shift += 32)
        if ((word >> shift & INT32_MAX) > FLOAT_INFINITY)
            word |= (uint64_t)UINT32_MAX << shift;
    return word;
}

/* Each half is multiplied before the next word comes, or a value could move unnoticed. */
static void add_word(uint64_t *lane, uint64_t word)
{
    uint64_t sum = *lane + word;

    sum ^= sum >> SHIFT;
    *lane = (uint32_t)(sum * MULTIPLIER) | (sum >> 32) * MULTIPLIER << 32;
}

#ifdef __x86_64__
#define VECTOR_STEP static inline __attribute__((always_inline, target("avx2")))

enum spacing {
    PACKED,
    IN_PAIRS, /* as the parts of complex numbers */
    APART
};

VECTOR_STEP __m256i four_words(const char *at, size_t stride, enum spacing spacing)
{
    if (spacing == APART)
        return _mm256_setr_epi64x(READ(int64_t, at), READ(int64_t, at + stride),
                                  READ(int64_t, at + 2 * stride), READ(int64_t, at + 3 * stride));
    __m256i words = _mm256_loadu_si256((const void *)at);
    if (spacing == PACKED)
        return words;
    /* The second load ends with the fourth word, which may be the buffer's last. */
    return _mm256_blend_epi32(words, _mm256_loadu_si256((const void *)(at + 24)), 0xcc);
}

/* Words in pairs come with the middle two swapped, so their lanes are swapped meanwhile. */
VECTOR_STEP __m256i reordered(__m256i lanes, enum spacing spacing)
{
    return spacing == IN_PAIRS ? _mm256_permute4x64_epi64(lanes, _MM_SHUFFLE(3, 1, 2, 0)) : lanes;
}

VECTOR_STEP __m256i with_four(__m256i lanes, enum number_kind kind, const char **next,
                              size_t stride, size_t step, enum spacing spacing)
{
    __m256i words = four_words(*next, stride, spacing);

    *next += step;
    /* Or else the compiler keeps a pointer to each of the numbers. */
    if (spacing == APART)
        __asm__("" : "+r"(*next));
    if (kind == NUMBER_DOUBLE)
        words |= _mm256_cmpgt_epi64(words & INT64_MAX, _mm256_set1_epi64x(DOUBLE_INFINITY));
    else if (kind == NUMBER_FLOAT)
        words |= _mm256_cmpgt_epi32(words & _mm256_set1_epi32(INT32_MAX),
                                    _mm256_set1_epi32(FLOAT_INFINITY));
    __m256i sums = _mm256_add_epi64(lanes, words);
    return _mm256_mullo_epi32(sums ^ _mm256_srli_epi64(sums, SHIFT),
                              _mm256_set1_epi32((int)MULTIPLIER));
}

VECTOR_STEP void add_vectors(uint64_t *lanes, enum number_kind kind, const char *at, size_t rounds,
                             size_t stride, enum spacing spacing)
{
    __m256i sums = reordered(_mm256_loadu_si256((const void *)lanes), spacing);
    size_t step = LANES * stride;

    if (spacing == APART)
        __asm__("" : "+r"(step));
#define ROUND (sums = with_four(sums, kind, &at, stride, step, spacing))
    for (; rounds >= 8; rounds -= 8)
        ROUND, ROUND, ROUND, ROUND, ROUND, ROUND, ROUND, ROUND;
    for (; rounds; rounds--)
        ROUND;
    _mm256_storeu_si256((void *)lanes, reordered(sums, spacing));
}

__attribute__((target("avx2"))) static void add_rounds(uint64_t *lanes, enum number_kind kind,
                                                       const char *at, size_t rounds, size_t stride)
{
    if (stride == 2 * sizeof *lanes)
        add_vectors(lanes, NUMBER_DOUBLE, at, rounds, stride, IN_PAIRS);
    else if (stride != sizeof *lanes)
        add_vectors(lanes, NUMBER_DOUBLE, at, rounds, stride, APART);
    else if (kind == NUMBER_DOUBLE)
        add_vectors(lanes, NUMBER_DOUBLE, at, rounds, sizeof *lanes, PACKED);
    else if (kind == NUMBER_FLOAT)
        add_vectors(lanes, NUMBER_FLOAT, at, rounds, sizeof *lanes, PACKED);
    else
        add_vectors(lanes, NUMBER_UINT64, at, rounds, sizeof *lanes, PACKED);
}
#endif

/* Begins at the first lane. Only doubles may lie apart. */
static void add_words(uint64_t *lanes, enum number_kind kind, const char *first, size_t count,
                      size_t stride)
{
    size_t i = 0;

#ifdef __x86_64__
    if (count >= LANES && __builtin_cpu_supports("avx2")) {
        add_rounds(lanes, kind, first, count / LANES, stride);
        i = count - count % LANES;
    }
#endif
    for (; i < count; i++)
        add_word(&lanes[i % LANES], with_one_nan(kind, READ(uint64_t, first + i * stride)));
}

static void add_bytes(uint64_t *lanes, enum number_kind kind, const char *bytes, size_t length)
{
    size_t words = length / sizeof *lanes;
    uint64_t last = 0;

    add_words(lanes, kind, bytes, words, sizeof *lanes);
    if (length % sizeof last) {
        memcpy(&last, bytes + words * sizeof last, length % sizeof last);
        add_word(&lanes[words % LANES], with_one_nan(kind, last));
    }
}

/* Writes eight bytes for each, whatever its size. */
static void convert(char *to, const struct number_row *row, enum number_kind kind,
                    enum number_kind as)
{
    const char *number = row->first;

    for (const char *end = to + row->count * size_of(as); to < end;
         to += size_of(as), number += row->stride) {
        uint64_t bits =
            kind ? converted(kind, number, as) : bits_as(as, row->read(row->type, number));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        bits <<= 64 - 8 * size_of(as);
#endif
        memcpy(to, &bits, sizeof bits);
    }
}

/* The usual pairs of kinds get a loop of their own. */
static void convert_any(char *to, const struct number_row *row, enum number_kind as)
{
#define PAIR(from, into)                                                                           \
    case NUMBER_##from << 8 | NUMBER_##into:                                                       \
        convert(to, row, NUMBER_##from, NUMBER_##into);                                            \
        break
    switch (row->kind << 8 | as) {
        PAIR(DOUBLE, FLOAT);
        PAIR(FLOAT, DOUBLE);
        PAIR(INT32, DOUBLE);
        PAIR(INT64, DOUBLE);
        PAIR(INT32, INT64);
        PAIR(INT64, INT32);
    default:
        convert(to, row, row->kind, as);
    }
}

STRAIGHT ASIDE static void add_converted(uint64_t *lanes, struct number_row row,
                                         enum number_kind as)
{
    char block[(BLOCK_WORDS + 1) * sizeof *lanes];

    for (size_t left = row.count; left; left -= row.count, row.first += row.count * row.stride) {
        row.count = smaller(left, BLOCK_WORDS * sizeof *lanes / size_of(as));
        convert_any(block, &row, as);
        add_bytes(lanes, as, block, row.count * size_of(as));
    }
}

STRAIGHT uint64_t number_hash(uint64_t seed, const struct number_row *row, enum number_kind as)
{
    uint64_t lanes[LANES] = {0};
    size_t length = row->count * size_of(as);

    if (row->kind == as && as == NUMBER_DOUBLE)
        add_words(lanes, as, row->first, row->count, row->stride);
    else if (row->kind == as && row->stride == size_of(as))
        add_bytes(lanes, as, row->first, length);
    else
        add_converted(lanes, *row, as);
    seed = hash_fold((seed + length) ^ lanes[0], lanes[1]);
    return length > 2 * sizeof *lanes ? hash_fold(seed ^ lanes[2], lanes[3]) : seed;
}
