#include "model/region_compare.h"
#include "record/region_data.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    CELLS = 729
};

struct bitmap {
    bool cells[CELLS];
};

static const extent_t sides[] = {0, 200, 27, 9}; /* by the number of dimensions */
static unsigned seed = 1;

static extent_t below(extent_t limit)
{
    return (extent_t)rand_r(&seed) % limit;
}

static void mark(struct bitmap *bitmap, unsigned ndims, const struct span *slab, unsigned i,
                 size_t cell)
{
    if (i == ndims) {
        bitmap->cells[cell] = true;
        return;
    }
    for (extent_t n = 0; n < slab[i].count * slab[i].block; n++) {
        extent_t at = slab[i].start + n / slab[i].block * slab[i].stride + n % slab[i].block;
        assert_true(at < sides[ndims]);
        mark(bitmap, ndims, slab, i + 1, cell * sides[ndims] + at);
    }
}

/* Returns the number of elements. */
static uint64_t assert_holds(const struct region *region, const struct bitmap *expected)
{
    struct bitmap actual = {0};
    uint64_t elements = 0;

    assert_false(region->unknown);
    for (size_t i = 0; i < region->count; i++)
        mark(&actual, region->ndims, region_slab(region, i), 0, 0);
    assert_memory_equal(&actual, expected, sizeof actual);
    for (size_t i = 0; i < CELLS; i++)
        elements += actual.cells[i];
    assert_int_equal(region_elements(region), elements);
    return elements;
}

/* Half of the sides are those of the slab before, so that many slabs can merge. */
static struct region random_region(unsigned ndims, size_t slabs, struct bitmap *bitmap)
{
    struct region region = {.ndims = (uint8_t)ndims};
    struct span slab[3];
    extent_t side = sides[ndims], low[3], high[3], longest = 1 + below(side / 3);

    *bitmap = (struct bitmap){0};
    for (size_t n = 0; n < slabs; n++) {
        bool is_box = true;
        for (unsigned i = 0; i < ndims; i++) {
            if (!n || below(2)) {
                extent_t block = 1 + below(longest), stride = block + below(5),
                         start = below(side - block + 1), most = (side - start - block) / stride;
                slab[i] = (struct span){start, stride, below(2) ? 1 : 1 + below(most + 1), block};
            }
            low[i] = slab[i].start;
            high[i] = span_last(&slab[i]);
            is_box &= slab[i].count == 1;
        }
        if (is_box)
            region_add_box(&region, low, high);
        else
            region_add(&region, slab);
        mark(bitmap, ndims, slab, 0, 0);
    }
    return region;
}

static struct region through_record(const struct region *region)
{
    struct text line = {0};
    struct fields fields;

    line_begin(&line, "written");
    line_number(&line, "dataset", 1);
    line_region(&line, "region", region);
    assert_true(line_split(line.data, &fields));
    struct region copy = field_region(&fields, "region");
    text_free(&line);
    return copy;
}

static void agrees_with_a_bitmap(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 6000; round++) {
        unsigned ndims = 1 + round % 3;
        struct bitmap in_a, in_b, in_wanted, expected = {0};
        struct region a = random_region(ndims, below(40), &in_a),
                      b = random_region(ndims, below(5), &in_b),
                      wanted = random_region(ndims, 1, &in_wanted), copy = through_record(&a);
        assert_holds(&a, &in_a);
        assert_holds(&copy, &in_a);

        struct region shared = region_intersect(&a, &b);
        for (size_t i = 0; i < CELLS; i++)
            expected.cells[i] = in_a.cells[i] && in_b.cells[i];
        assert_holds(&shared, &expected);

        uint64_t elements;
        struct region missing = region_missing(&a, wanted.spans, &elements);
        for (size_t i = 0; i < CELLS; i++)
            expected.cells[i] = in_wanted.cells[i] && !in_a.cells[i];
        assert_int_equal(assert_holds(&missing, &expected), elements);

        region_add_all(&copy, &b);
        for (size_t i = 0; i < CELLS; i++)
            expected.cells[i] = in_a.cells[i] || in_b.cells[i];
        assert_holds(&copy, &expected);

        extent_t dimensions[3];
        struct span box[3];
        for (unsigned i = 0; i < ndims; i++)
            box[i] = (struct span){0, 0, 1, dimensions[i] = below(sides[ndims] + 1)};
        expected = (struct bitmap){0};
        mark(&expected, ndims, box, 0, 0);
        for (size_t i = 0; i < CELLS; i++)
            expected.cells[i] &= in_a.cells[i];
        region_clip(&a, dimensions);
        assert_holds(&a, &expected);

        struct region all[] = {a, b, wanted, copy, shared, missing};
        for (size_t i = 0; i < LENGTH(all); i++)
            region_free(&all[i]);
    }
}

enum order {
    BY_ROWS,
    BY_COLUMNS,
    BACKWARDS,
    SNAKE,
    MORTON,
    EVEN_THEN_ODD,
    ORDERS
};

static void tile_at(enum order order, extent_t n, extent_t *row, extent_t *column)
{
    n = order == BACKWARDS ? 4095 - n : order == EVEN_THEN_ODD ? n % 2048 * 2 + n / 2048 : n;
    *row = order == BY_COLUMNS ? n % 64 : n / 64;
    *column = order == BY_COLUMNS ? n / 64 : order == SNAKE && *row % 2 ? 63 - n % 64 : n % 64;
    if (order != MORTON)
        return;
    *row = *column = 0;
    for (int bit = 0; bit < 6; bit++) {
        *row |= (n >> 2 * bit & 1) << bit;
        *column |= (n >> (2 * bit + 1) & 1) << bit;
    }
}

static void tiles_stay_a_few_slabs_in_any_usual_order(void **state)
{
    (void)state;
    for (enum order order = 0; order < ORDERS; order++) {
        for (extent_t step = 5; step <= (order == MORTON ? 5 : 7); step += 2) {
            struct region region = {.ndims = 2};
            for (extent_t n = 0, row, column; n < 4096; n++) {
                tile_at(order, n, &row, &column);
                region_add_box(&region, (extent_t[]){row * step, column * step},
                               (extent_t[]){row * step + 4, column * step + 4});
                assert_true(region.count <= 12);
            }
            assert_true(region.count <= (step == 5 ? 1 : 2));
            assert_int_equal(region_elements(&region), 4096 * 25);
            region_free(&region);
        }
    }
}

static void shuffled_rows_stay_known(void **state)
{
    (void)state;
    for (int round = 0; round < 50; round++) {
        struct region region = {.ndims = 2};
        extent_t rows[500];
        for (extent_t n = 0; n < LENGTH(rows); n++) {
            extent_t other = below(n + 1);
            rows[n] = other < n ? rows[other] : n;
            rows[other] = n;
        }
        for (size_t n = 0; n < LENGTH(rows); n++)
            region_add_box(&region, (extent_t[]){rows[n], 0}, (extent_t[]){rows[n], 9});
        assert_true(region.count <= 32);
        assert_int_equal(region_elements(&region), 5000);
        region_free(&region);
    }
}

static void a_repeated_pattern_takes_a_slab_for_each_piece(void **state)
{
    (void)state;
    struct region region = {.ndims = 1};

    for (extent_t start = 0; start < 1000000; start += 100) {
        region_add(&region, &(struct span){start + 3, 0, 1, 2});
        region_add(&region, &(struct span){start + 10, 0, 1, 2});
        region_add(&region, &(struct span){start + 41, 0, 1, 7});
    }
    assert_int_equal(region.count, 3);
    assert_int_equal(region_elements(&region), 110000);
    region_free(&region);
}

static void a_strided_selection_that_repeats_stays_small(void **state)
{
    (void)state;
    struct region region = {.ndims = 1};

    for (extent_t start = 0; start < 1000000; start += 1000)
        region_add(&region, &(struct span){start + 1, 4, 250, 1});
    assert_int_equal(region.count, 1);
    assert_int_equal(region_elements(&region), 250000);
    region_free(&region);
}

static void becomes_unknown_past_its_bound(void **state)
{
    (void)state;
    struct region region = {.ndims = 1};
    uint64_t elements;

    for (extent_t n = 1; n <= MAX_SLABS + 1; n++) {
        assert_false(region.unknown);
        region_add(&region, &(struct span){n * 1000, 0, 1, n});
    }
    region_add(&region, &(struct span){0, 0, 1, 1});
    assert_true(region.unknown);
    assert_true(region_missing(&region, &(struct span){0, 0, 1, 5}, &elements).unknown);
    assert_true(region_intersect(&region, &region).unknown);
    assert_true(through_record(&region).unknown);
}

static void a_damaged_value_is_unknown(void **state)
{
    (void)state;
    static const char *const values[] = {"", "0", "33", "1,0,0,1", "1,0,0,1,1x", "1,-1,0,1,5"};

    for (size_t i = 0; i < LENGTH(values); i++) {
        struct fields fields = {.count = 1, .items = {{"region", values[i]}}};
        assert_true(field_region(&fields, "region").unknown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_bitmap),
        cmocka_unit_test(tiles_stay_a_few_slabs_in_any_usual_order),
        cmocka_unit_test(shuffled_rows_stay_known),
        cmocka_unit_test(a_repeated_pattern_takes_a_slab_for_each_piece),
        cmocka_unit_test(a_strided_selection_that_repeats_stays_small),
        cmocka_unit_test(becomes_unknown_past_its_bound),
        cmocka_unit_test(a_damaged_value_is_unknown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
