#include "base/table.h"
#include "checks/parallel/report/boxes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    SIDE = 128,
    ROUNDS = 50000
};

static uint64_t random_below(uint64_t limit)
{
    static uint64_t drawn;

    return hash_mix(1, drawn++) % limit;
}

static void random_side(uint64_t *side)
{
    side[BOX_START] = random_below(24);
    side[BOX_BLOCK] = 1 + random_below(3);
    side[BOX_COUNT] = 1 + random_below(8);
    /* With one block, HDF5 takes any stride. */
    side[BOX_STRIDE] = (side[BOX_COUNT] > 1 ? side[BOX_BLOCK] : 1) + random_below(10);
}

static bool holds(const uint64_t *side, uint64_t coordinate)
{
    for (uint64_t i = 0; i < side[BOX_COUNT]; i++)
        if (coordinate - side[BOX_START] - i * side[BOX_STRIDE] < side[BOX_BLOCK])
            return true;
    return false;
}

/* SIDE if there is none. */
static uint64_t first_shared(const uint64_t *a, const uint64_t *b)
{
    uint64_t coordinate = 0;

    while (coordinate < SIDE && !(holds(a, coordinate) && holds(b, coordinate)))
        coordinate++;
    return coordinate;
}

static void finds_the_first_shared_element_as_brute_force_does(void **state)
{
    unsigned met = 0;

    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t a[3][BOX_NUMBERS], b[3][BOX_NUMBERS], budget = 1000;
        extent_t expected[3], element[3];
        unsigned ndims = 1 + round % 3;
        bool meet = true;
        for (unsigned i = 0; i < ndims; i++) {
            random_side(a[i]);
            random_side(b[i]);
            meet &= (expected[i] = first_shared(a[i], b[i])) < SIDE;
        }
        assert_true(box_is_valid(ndims, *a));
        assert_int_equal(boxes_meet(ndims, *a, *b, element, &budget), meet);
        if (meet)
            assert_memory_equal(element, expected, ndims * sizeof *element);
        met += meet;
    }
    assert_true(met > ROUNDS / 10 && met < ROUNDS - ROUNDS / 10);
}

static void spans_of_sides_that_meet_overlap(void **state)
{
    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t sides[2][BOX_NUMBERS], low[2], high[2];
        random_side(sides[0]);
        random_side(sides[1]);
        uint64_t period = box_common_period(*sides, 2, 1, 0);
        for (int i = 0; i < 2; i++)
            box_span(sides[i], period, &low[i], &high[i]);
        if (first_shared(sides[0], sides[1]) < SIDE)
            assert_true(low[0] <= high[1] && low[1] <= high[0]);
    }
}

static void decides_long_interleaved_strides_in_a_few_steps(void **state)
{
    const uint64_t even[] = {0, 2, UINT64_C(1) << 60, 1}, odd[] = {1, 4, UINT64_C(1) << 59, 1};
    uint64_t budget = 100;
    extent_t element;

    (void)state;
    assert_false(boxes_meet(1, even, odd, &element, &budget));
    assert_true(budget > 90);
}

static void reports_nothing_once_the_budget_is_spent(void **state)
{
    const uint64_t a[] = {0, 1000, 2000, 1}, b[] = {1, 1001, 2000, 1};
    uint64_t little = 10, plenty = 10000;
    extent_t element;

    (void)state;
    assert_false(boxes_meet(1, a, b, &element, &little));
    assert_true(boxes_meet(1, a, b, &element, &plenty));
    assert_int_equal(element, 1000000);
}

static void rejects_boxes_that_are_empty_or_too_large(void **state)
{
    (void)state;
    assert_false(box_is_valid(1, (uint64_t[]){0, 1, 0, 1}));
    assert_false(box_is_valid(1, (uint64_t[]){0, 1, 1, 0}));
    assert_false(box_is_valid(1, (uint64_t[]){0, 1, 2, 2}));
    assert_false(box_is_valid(1, (uint64_t[]){0, UINT64_C(1) << 62, 5, 1}));
    assert_false(box_is_valid(1, (uint64_t[]){INT64_MAX, 1, 1, 1}));
    assert_true(box_is_valid(1, (uint64_t[]){INT64_MAX - 1, 1, 1, 1}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_first_shared_element_as_brute_force_does),
        cmocka_unit_test(spans_of_sides_that_meet_overlap),
        cmocka_unit_test(decides_long_interleaved_strides_in_a_few_steps),
        cmocka_unit_test(reports_nothing_once_the_budget_is_spent),
        cmocka_unit_test(rejects_boxes_that_are_empty_or_too_large)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
