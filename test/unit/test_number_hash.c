#include "base/table.h"
#include "model/first_values.h"

#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    MOST = 1100, /* more than one block of converted bytes */
    WIDEST = 24,
    FLAGS = 8 * 77
};

static const size_t sizes[] = {0, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8};
static char bytes[MOST * WIDEST];

static void put(enum number_kind kind, char *at, int value)
{
    const union {
        float single;
        double twice;
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } forms[] = {{.single = (float)value}, {.twice = value}, {.i8 = (int8_t)value},
                 {.i16 = (int16_t)value},  {.i32 = value},   {.i64 = value}};

    memcpy(at, &forms[kind <= NUMBER_INT64 ? kind - 1 : kind - 5], sizes[kind]);
}

/* Numbers that every kind holds, with other bytes between them. */
static struct number_row small_numbers(enum number_kind kind, size_t count, size_t stride)
{
    memset(bytes, (int)(kind + stride), sizeof bytes);
    for (size_t i = 0; i < count; i++)
        put(kind, bytes + 1 + i * stride, (int)(hash_mix(7, i) % 128));
    return (struct number_row){kind, bytes + 1, count, stride};
}

static uint64_t hash_of(enum number_kind kind, const void *first, size_t count, enum number_kind as)
{
    return number_hash(0, &(struct number_row){kind, first, count, sizes[kind]}, as);
}

static void equal_numbers_agree_whatever_their_kind_and_spacing(void **state)
{
    static const size_t counts[] = {0, 1, 3, 4, 5, 31, 32, 33, 128, 129, 257, 1024, MOST - 1};

    (void)state;
    for (enum number_kind as = NUMBER_FLOAT; as <= NUMBER_UINT64; as++) {
        for (const size_t *count = counts; count < counts + LENGTH(counts); count++) {
            struct number_row row = small_numbers(as, *count, sizes[as]);
            uint64_t expected = number_hash(5, &row, as);
            for (enum number_kind kind = NUMBER_FLOAT; kind <= NUMBER_UINT64; kind++) {
                row = small_numbers(kind, *count, sizes[kind]);
                assert_int_equal(number_hash(5, &row, as), expected);
                row = small_numbers(kind, *count, 2 * sizes[kind]);
                assert_int_equal(number_hash(5, &row, as), expected);
                row = small_numbers(kind, *count, sizes[kind] + 11);
                assert_int_equal(number_hash(5, &row, as), expected);
            }
        }
    }
}

/* Ranks on different processors compare these, so AVX2 must give what this plain loop gives. */
static void every_processor_gets_the_same(void **state)
{
    uint64_t words[100];

    (void)state;
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = hash_mix(3, i) >> 2;
    for (size_t count = 3; count <= LENGTH(words); count++) {
        uint64_t lanes[4] = {0};
        for (size_t i = 0; i < count; i++) {
            uint64_t sum = lanes[i % 4] + words[i];
            sum ^= sum >> 13;
            uint32_t low = (uint32_t)sum * 0x85ebca6bU, high = (uint32_t)(sum >> 32) * 0x85ebca6bU;
            lanes[i % 4] = (uint64_t)high << 32 | low;
        }
        uint64_t hash = hash_fold(hash_fold(8 * count ^ lanes[0], lanes[1]) ^ lanes[2], lanes[3]);
        assert_int_equal(hash_of(NUMBER_UINT64, words, count, NUMBER_UINT64), hash);
        assert_int_equal(hash_of(NUMBER_DOUBLE, words, count, NUMBER_DOUBLE), hash);
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint64_t hash_with_bits(unsigned a, unsigned b)
{
    unsigned char flags[FLAGS / 8] = {0};

    flags[a / 8] |= 1 << a % 8;
    flags[b / 8] |= 1 << b % 8;
    return hash_of(NUMBER_UINT8, flags, sizeof flags, NUMBER_UINT8);
}

static void flag_that_moves_or_gets_company_gives_another_hash(void **state)
{
    uint64_t alone[FLAGS];

    (void)state;
    for (unsigned a = 0; a < FLAGS; a++)
        alone[a] = hash_with_bits(a, a);
    qsort(alone, FLAGS, sizeof *alone, by_value);
    for (unsigned a = 1; a < FLAGS; a++) {
        assert_int_not_equal(alone[a - 1], alone[a]);
        for (unsigned b = 0; b < a; b++)
            assert_null(
                bsearch(&(uint64_t){hash_with_bits(a, b)}, alone, FLAGS, sizeof *alone, by_value));
    }
}

/* As ranks' counts and signs differ: in few places, and by little. */
static void all_short_rows_of_small_numbers_differ(void **state)
{
    static uint64_t hashes[1 << 16];

    (void)state;
    for (enum number_kind kind = NUMBER_FLOAT; kind <= NUMBER_INT64; kind++) {
        for (unsigned choice = 0; choice < LENGTH(hashes); choice++) {
            /* These places share a lane. */
            memset(bytes, 0, 256);
            for (size_t i = 0; i < 4; i++)
                put(kind, bytes + i / 2 * 32 + i % 2 * (sizes[kind] < 8 ? 4 : 64),
                    (int)(choice >> 4 * i & 15) - 8);
            hashes[choice] = hash_of(kind, bytes, 128 / sizes[kind], kind);
        }
        qsort(hashes, LENGTH(hashes), sizeof *hashes, by_value);
        for (size_t i = 1; i < LENGTH(hashes); i++)
            assert_int_not_equal(hashes[i - 1], hashes[i]);
    }
}

static void all_nans_are_one_and_raise_nothing(void **state)
{
    static const uint64_t doubles[] = {0x7ff8000000000000, 0xfff8000000000000, 0x7ff0000000000001,
                                       0x7ff0000000000000};
    static const uint32_t floats[] = {0x7fc00000, 0xffc00000, 0x7f800001, 0x7f800000};

    (void)state;
    feclearexcept(FE_ALL_EXCEPT);
    for (enum number_kind kind = NUMBER_FLOAT; kind <= NUMBER_DOUBLE; kind++) {
        for (size_t at = 0; at < 43; at++) {
            uint64_t hashes[LENGTH(doubles)];
            for (size_t i = 0; i < LENGTH(doubles); i++) {
                memset(bytes, 1, sizeof bytes);
                memcpy(bytes + at * sizes[kind],
                       kind == NUMBER_FLOAT ? (const void *)&floats[i] : &doubles[i], sizes[kind]);
                hashes[i] = hash_of(kind, bytes, 43, kind);
            }
            assert_int_equal(hashes[0], hashes[1]);
            assert_int_equal(hashes[0], hashes[2]);
            assert_int_not_equal(hashes[0], hashes[3]);
        }
    }
    assert_false(fetestexcept(FE_ALL_EXCEPT));
}

static void numbers_are_cut_and_clamped_like_stored_ones(void **state)
{
    const double wide[] = {-1e30, -2.7, 2.7, 1e30, INFINITY};
    const int64_t whole[] = {INT64_MIN, -2, 2, INT64_MAX, INT64_MAX};

    (void)state;
    assert_int_equal(hash_of(NUMBER_DOUBLE, wide, 5, NUMBER_INT64),
                     hash_of(NUMBER_INT64, whole, 5, NUMBER_INT64));
    assert_int_equal(hash_of(NUMBER_DOUBLE, wide, 5, NUMBER_UINT8),
                     hash_of(NUMBER_UINT8, (uint8_t[]){0, 0, 2, 255, 255}, 5, NUMBER_UINT8));
    assert_int_equal(
        hash_of(NUMBER_INT64, whole, 4, NUMBER_INT32),
        hash_of(NUMBER_INT32, (int32_t[]){INT32_MIN, -2, 2, INT32_MAX}, 4, NUMBER_INT32));
    assert_int_not_equal(hash_of(NUMBER_INT64, &(int64_t){INT64_MAX}, 1, NUMBER_DOUBLE),
                         hash_of(NUMBER_INT64, &(int64_t){INT64_MAX - 1}, 1, NUMBER_DOUBLE));
}

static void add_first(uint64_t *values, enum number_kind kind, const void *first, size_t count,
                      const char *expected)
{
    struct text words = {0};

    first_values_add(values, &(struct number_row){kind, first, count, sizes[kind]});
    first_values_format(&words, values);
    assert_string_equal(text_string(&words), expected);
    text_free(&words);
}

static void first_values_keep_their_kinds(void **state)
{
    uint64_t values[VALUES_MOST] = {0};

    (void)state;
    add_first(values, NUMBER_DOUBLE, bytes, 0, "");
    add_first(values, NUMBER_INT8, (int8_t[]){-3}, 1, "-3");
    add_first(values, NUMBER_FLOAT, (float[]){0.1F, -0.0F}, 2, "-3, 0.1, -0");
    add_first(values, NUMBER_UINT64, (uint64_t[]){UINT64_MAX}, 1,
              "-3, 0.1, -0, 18446744073709551615");
    add_first(values, NUMBER_INT32, (int32_t[]){-1, 2}, 2,
              "-3, 0.1, -0, 18446744073709551615, -1, 2");
    add_first(values, NUMBER_DOUBLE, bytes, 100, "-3, 0.1, -0, 18446744073709551615, -1, 2, ...");
    assert_int_equal(first_values_length(values), VALUES_MOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_numbers_agree_whatever_their_kind_and_spacing),
        cmocka_unit_test(every_processor_gets_the_same),
        cmocka_unit_test(flag_that_moves_or_gets_company_gives_another_hash),
        cmocka_unit_test(all_short_rows_of_small_numbers_differ),
        cmocka_unit_test(all_nans_are_one_and_raise_nothing),
        cmocka_unit_test(numbers_are_cut_and_clamped_like_stored_ones),
        cmocka_unit_test(first_values_keep_their_kinds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
