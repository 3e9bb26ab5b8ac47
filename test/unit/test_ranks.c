#include "model/ranks.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_reads_as(const char *string, const char *expected)
{
    struct ranks ranks = {0};
    struct text out = {0};

    assert_true(ranks_parse(&ranks, string));
    ranks_format(&out, &ranks);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
    ranks_free(&ranks);
}

static void sorts_and_joins_runs(void **state)
{
    (void)state;
    assert_reads_as("3", "rank 3");
    assert_reads_as("70, 0-62", "ranks 0-62, 70");
    assert_reads_as("4-6,0-2,3", "ranks 0-6");
    assert_reads_as("5,2-8,7-9", "ranks 2-9");
}

static void cuts_a_long_list_short(void **state)
{
    (void)state;
    assert_reads_as("0,2,4,6,8,10,12,14-16", "ranks 0, 2, 4, 6, 8, 10 and 4 more");
}

static void rejects_what_is_no_list(void **state)
{
    (void)state;
    static const char *const strings[] = {"", "-1", "3-1", "1,", "1-", "a", "1x", "99999999999"};

    for (size_t i = 0; i < LENGTH(strings); i++) {
        struct ranks ranks = {0};
        assert_false(ranks_parse(&ranks, strings[i]));
        ranks_free(&ranks);
    }
}

static void ignores_the_absent_rank(void **state)
{
    (void)state;
    struct ranks ranks = {0};

    assert_true(ranks_add(&ranks, NO_RANK));
    assert_int_equal(ranks_count(&ranks), 0);
}

static void agrees_with_a_bit_set_in_any_order(void **state)
{
    (void)state;
    unsigned seed = 1;

    for (int round = 0; round < 200; round++) {
        struct ranks ranks = {0};
        uint64_t bits = 0;
        for (int i = 0; i < round; i++) {
            int rank = rand_r(&seed) % 64;
            bits |= (uint64_t)1 << rank;
            assert_true(ranks_add(&ranks, rank));
        }
        for (int rank = 0; rank < 64; rank++)
            assert_int_equal(ranks_contain(&ranks, rank), bits >> rank & 1);
        assert_int_equal(ranks_count(&ranks), __builtin_popcountll(bits));
        assert_int_equal(ranks.run_count, __builtin_popcountll(bits & ~(bits << 1)));
        ranks_free(&ranks);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_and_joins_runs),
        cmocka_unit_test(cuts_a_long_list_short),
        cmocka_unit_test(rejects_what_is_no_list),
        cmocka_unit_test(ignores_the_absent_rank),
        cmocka_unit_test(agrees_with_a_bit_set_in_any_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
