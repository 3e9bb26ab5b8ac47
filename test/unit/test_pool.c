#include "base/packing.h"
#include "base/pool.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct pair {
    uint64_t key, value;
};

static void keeps_every_entry_as_it_grows(void **state)
{
    struct pool pool = {0};

    (void)state;
    assert_null(pool_find(&pool, 0));
    for (uint64_t i = 0; i < 50000; i++) {
        struct pair *pair = pool_add(&pool, i << 20, i == 7 ? 1 << 20 : sizeof *pair + i % 9);
        assert_int_equal(pair->value, 0);
        pair->value = i;
    }
    for (uint64_t i = 0; i < 50000; i++) {
        assert_int_equal(((struct pair *)pool_find(&pool, i << 20))->value, i);
        assert_null(pool_find(&pool, (i << 20) + 1));
    }
    pool_free(&pool);
    assert_null(pool_find(&pool, 0));
}

static void later_entry_takes_over_its_key(void **state)
{
    struct pool pool = {0};

    (void)state;
    pool_add(&pool, 5, sizeof(struct pair));
    void *later = pool_add(&pool, 5, sizeof(struct pair));
    assert_ptr_equal(pool_find(&pool, 5), later);
    assert_int_equal(pool.count, 1);
    pool_free(&pool);
}

static void entry_that_is_there_is_kept(void **state)
{
    struct pool pool = {0};

    (void)state;
    for (uint64_t i = 0; i < 3000; i++)
        ((struct pair *)pool_get(&pool, i % 1000, sizeof(struct pair)))->value++;
    assert_int_equal(pool.count, 1000);
    for (uint64_t i = 0; i < 1000; i++)
        assert_int_equal(((struct pair *)pool_find(&pool, i))->value, 3);
    pool_free(&pool);
}

static void numbers_of_every_width_come_back(void **state)
{
    (void)state;
    for (unsigned bits = 1; bits <= 64; bits++) {
        unsigned char bytes[LONGEST_PACKED], *end = bytes;
        const unsigned char *at = bytes;
        uint64_t number = UINT64_MAX >> (64 - bits);
        pack_number(&end, number);
        assert_int_equal(end - bytes, (bits + 6) / 7);
        assert_int_equal(unpack_number(&at), number);
        assert_ptr_equal(at, end);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_every_entry_as_it_grows),
        cmocka_unit_test(later_entry_takes_over_its_key),
        cmocka_unit_test(entry_that_is_there_is_kept),
        cmocka_unit_test(numbers_of_every_width_come_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
