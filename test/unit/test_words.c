#include "base/words.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* A function, because the words last only to the end of the caller's expression. */
static void bytes_take_binary_units(void **state)
{
    (void)state;
    assert_string_equal(words_bytes(0).text, "0 B");
    assert_string_equal(words_bytes(1023).text, "1023 B");
    assert_string_equal(words_bytes(1024).text, "1 KiB");
    assert_string_equal(words_bytes(3 << 19).text, "1.5 MiB");
    assert_string_equal(words_bytes(UINT64_MAX).text, "16 EiB");
}

static void durations_lose_their_decimal_at_a_hundred(void **state)
{
    (void)state;
    assert_string_equal(words_duration(999).text, "999 ns");
    assert_string_equal(words_duration(12340000).text, "12.3 ms");
    assert_string_equal(words_duration(123400000).text, "123 ms");
    assert_string_equal(words_duration(7200000000000).text, "7200 s");
}

static void shapes_and_points_follow_their_rank(void **state)
{
    (void)state;
    assert_string_equal(words_shape(0, NULL).text, "scalar");
    assert_string_equal(words_shape(2, (extent_t[]){EXTENT_UNLIMITED, 6}).text, "unlimited x 6");
    assert_string_equal(words_point(1, (extent_t[]){3}).text, "3");
    assert_string_equal(words_point(2, (extent_t[]){3, 4}).text, "(3, 4)");
}

static void the_largest_shape_and_point_fit(void **state)
{
    (void)state;
    extent_t huge[MAX_DIMS];

    for (int i = 0; i < MAX_DIMS; i++)
        huge[i] = UINT64_MAX - 1;
    struct long_words shape = words_shape(MAX_DIMS, huge), point = words_point(MAX_DIMS, huge);
    assert_int_equal(strlen(shape.text), MAX_DIMS * 23 - 3);
    assert_int_equal(strlen(point.text), MAX_DIMS * 22);
}

static void element_counts_saturate(void **state)
{
    (void)state;
    const extent_t shape[] = {1ULL << 32, 1ULL << 32, 0};

    assert_int_equal(shape_elements(0, shape), 1);
    assert_int_equal(shape_elements(1, shape), 1ULL << 32);
    assert_int_equal(shape_elements(2, shape), UINT64_MAX);
    assert_int_equal(shape_elements(3, shape), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_take_binary_units),
        cmocka_unit_test(durations_lose_their_decimal_at_a_hundred),
        cmocka_unit_test(shapes_and_points_follow_their_rank),
        cmocka_unit_test(the_largest_shape_and_point_fit),
        cmocka_unit_test(element_counts_saturate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
