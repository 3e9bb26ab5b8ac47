#include "model/location.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void debug_information_is_asked_for_only_in_the_users_own_code(void **state)
{
    (void)state;
    assert_true(location_lacks_lines(&(struct location){.module = "/a.cpython-3/solver"}));
    assert_false(location_lacks_lines(&(struct location){.module = "/h5py/defs.cpython-312.so"}));
    assert_false(location_lacks_lines(&(struct location){.module = "solver", .file = "solver.c"}));
    assert_false(location_lacks_lines(&(struct location){.module = "solver", .rebuilt = true}));
    assert_false(location_lacks_lines(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(debug_information_is_asked_for_only_in_the_users_own_code),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
