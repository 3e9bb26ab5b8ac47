#include "base/spelling.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void each_slip_is_one_edit(void **state)
{
    (void)state;
    assert_int_equal(spelling_distance("report", "repot"), 1);
    assert_int_equal(spelling_distance("report", "repoort"), 1);
    assert_int_equal(spelling_distance("report", "rebort"), 1);
    assert_int_equal(spelling_distance("report", "reprot"), 1);
    assert_int_equal(spelling_distance("kitten", "sitting"), 3);
    assert_int_equal(spelling_distance("", "run"), 3);
}

static void ignores_case(void **state)
{
    (void)state;
    assert_int_equal(spelling_distance("Report", "rePORT"), 0);
}

static void compares_long_names_by_their_first_64_bytes(void **state)
{
    (void)state;
    char a[200] = "", b[200] = "";

    memset(a, 'a', sizeof a - 1);
    memset(b, 'a', 64);
    assert_int_equal(spelling_distance(a, b), 0);
    assert_int_equal(spelling_distance(a, ""), 64);
}

static void longer_names_may_have_more_slips(void **state)
{
    (void)state;
    assert_false(spelling_is_near("x", "y"));
    assert_true(spelling_is_near("temp", "tmep"));
    assert_true(spelling_is_near("temperature", "tempratur"));
    assert_false(spelling_is_near("temperature", "pressure"));
}

static void nearness_agrees_with_the_distance(void **state)
{
    uint32_t random = 1;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        char names[2][13] = {""};
        for (size_t n = 0; n < 2; n++) {
            random = random * 1664525 + 1013904223;
            for (size_t i = 0, length = (random >> 20) % 13; i < length; i++)
                names[n][i] = "abcA"[(random = random * 1664525 + 1013904223) >> 30];
        }
        size_t allowed = strlen(names[0]) < 9 ? strlen(names[0]) / 3 : 3;
        assert_int_equal(spelling_is_near(names[0], names[1]),
                         spelling_distance(names[0], names[1]) <= allowed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_slip_is_one_edit),
        cmocka_unit_test(ignores_case),
        cmocka_unit_test(compares_long_names_by_their_first_64_bytes),
        cmocka_unit_test(longer_names_may_have_more_slips),
        cmocka_unit_test(nearness_agrees_with_the_distance),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
