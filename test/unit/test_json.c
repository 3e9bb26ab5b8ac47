#include "base/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_quoted_as(const char *string, const char *expected)
{
    struct text out = {0};

    json_string(&(struct json){.out = &out}, NULL, string);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

static void escapes_quotes_controls_and_markup(void **state)
{
    (void)state;
    assert_quoted_as("a\"\\\n", "\"a\\\"\\\\\\u000a\"");
    assert_quoted_as("<&>", "\"\\u003c\\u0026\\u003e\"");
    assert_quoted_as(NULL, "null");
}

static void keeps_utf8_and_spells_out_other_bytes(void **state)
{
    (void)state;
    assert_quoted_as("\xc3\xa9\xff", "\"\xc3\xa9\\\\xff\"");
}

static void gives_the_two_outer_levels_a_line_per_item(void **state)
{
    (void)state;
    struct text out = {0};
    struct json json = {.out = &out};

    json_open(&json, NULL, '{');
    json_open(&json, "none", '[');
    json_close(&json, ']');
    json_open(&json, "io", '[');
    json_open(&json, NULL, '{');
    json_number(&json, "bytes", UINT64_MAX);
    json_seconds(&json, "seconds", 2000000005);
    json_close(&json, '}');
    json_bool(&json, NULL, true);
    json_close(&json, ']');
    json_close(&json, '}');
    assert_string_equal(text_string(&out),
                        "{\n \"none\": [],\n \"io\": [\n"
                        "  {\"bytes\": 18446744073709551615, \"seconds\": 2.000000005},\n"
                        "  true]}\n");
    text_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escapes_quotes_controls_and_markup),
        cmocka_unit_test(keeps_utf8_and_spells_out_other_bytes),
        cmocka_unit_test(gives_the_two_outer_levels_a_line_per_item),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
