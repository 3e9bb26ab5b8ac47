#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_shown_as(const char *string, const char *expected)
{
    struct text text = {0};

    text_visible(&text, string);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

static void shows_valid_utf8_as_it_is(void **state)
{
    (void)state;
    const char *name = "/caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x8c\x8d";

    assert_shown_as(name, name);
    assert_shown_as("", "");
}

static void shows_what_a_terminal_would_obey_as_bytes(void **state)
{
    (void)state;
    assert_shown_as("\033[2J\n\x7f", "\\x1b[2J\\x0a\\x7f");
    assert_shown_as("\xc2\x9b", "\\xc2\\x9b");
    assert_shown_as("\xe2\x80\xae\xe2\x80\xac", "\\xe2\\x80\\xae\\xe2\\x80\\xac");
}

static void shows_invalid_utf8_as_bytes(void **state)
{
    (void)state;
    assert_shown_as("\xff", "\\xff");
    assert_shown_as("\xe2\x82", "\\xe2\\x82");                   /* cut short */
    assert_shown_as("\xc0\xaf", "\\xc0\\xaf");                   /* overlong */
    assert_shown_as("\xed\xa0\x80", "\\xed\\xa0\\x80");          /* a surrogate */
    assert_shown_as("\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"); /* past U+10FFFF */
}

static void formats_strings_of_any_length(void **state)
{
    (void)state;
    for (int width = 1; width < 600; width++) {
        struct text text = {0};
        text_add(&text, "x");
        text_format(&text, "%*d", width, 7);
        assert_int_equal(text.length, width + 1);
        assert_string_equal(text.data + width, "7");
        text_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shows_valid_utf8_as_it_is),
        cmocka_unit_test(shows_what_a_terminal_would_obey_as_bytes),
        cmocka_unit_test(shows_invalid_utf8_as_bytes),
        cmocka_unit_test(formats_strings_of_any_length),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
