#include "record/line.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void escapes_only_percent_and_control_bytes(void **state)
{
    (void)state;
    struct text line = {0};

    line_begin(&line, "file");
    line_string(&line, "name", "a\tb\n5% = \xc3\xa9");
    line_string(&line, "absent", NULL);
    line_numbers(&line, "shape", (uint64_t[]){0, UINT64_MAX}, 2);
    assert_string_equal(line.data,
                        "file\tname=a%09b%0a5%25 = \xc3\xa9\tshape=0,18446744073709551615");
    text_free(&line);
}

static void reads_back_every_byte(void **state)
{
    (void)state;
    char value[256] = "";
    struct text line = {0};
    struct fields fields;

    for (int byte = 1; byte < 256; byte++)
        value[byte - 1] = (char)byte;
    line_begin(&line, "file");
    line_string(&line, "name", value);
    assert_true(line_split(line.data, &fields));
    assert_string_equal(fields.kind, "file");
    assert_string_equal(field_string(&fields, "name"), value);
    assert_null(field_string(&fields, "nam"));
    assert_int_equal(field_number(&fields, "id"), 0);
    text_free(&line);
}

static void escapes_a_byte_wherever_it_lies(void **state)
{
    (void)state;
    for (int byte = 1; byte < 256; byte++) {
        for (size_t at = 0; at < 17; at++) {
            char value[] = "some \xc3\xa9 and words";
            struct text line = {0};
            value[at] = (char)byte;
            line_string(&line, "k", value);
            assert_int_equal(line.length,
                             strlen("\tk=") + 17 + (byte < ' ' || byte == '%' ? 2 : 0));
            text_free(&line);
        }
    }
}

static void cuts_a_value_that_is_too_long(void **state)
{
    (void)state;
    struct text value = {0}, line = {0};

    text_format(&value, "%0*d", LONGEST_VALUE + 1, 0);
    line_string(&line, "v", value.data);
    assert_int_equal(line.length, strlen("\tv=") + LONGEST_VALUE);
    text_free(&line);
    text_free(&value);
}

static void counters_change_in_place(void **state)
{
    (void)state;
    struct text line = {0};
    struct fields fields;
    uint64_t values[3] = {9, 9, 9};

    line_begin(&line, "io");
    size_t first = line_counters(&line, "sums", NULL, 2);
    counter_digits(line.data + first, 0x0123456789abcdefU);
    counter_digits(line.data + first + COUNTER_STEP, UINT64_MAX);
    assert_string_equal(line.data, "io\tsums=x0123456789abcdef,xffffffffffffffff");
    assert_true(line_split(line.data, &fields));
    assert_int_equal(field_numbers(&fields, "sums", values, 3), 2);
    assert_memory_equal(values, ((uint64_t[]){0x0123456789abcdefU, UINT64_MAX, 0}), sizeof values);
    text_free(&line);
}

static void rejects_malformed_lines(void **state)
{
    (void)state;
    char lines[][16] = {"", "io", "io\tkey", "io\ta=1\t", "io\ta=%", "io\ta=%4", "io\ta=%zz"};
    struct fields fields;

    for (size_t i = 0; i < LENGTH(lines); i++)
        assert_false(line_split(lines[i], &fields));
}

static void rejects_more_fields_than_fit(void **state)
{
    (void)state;
    for (int count = MAX_FIELDS; count <= MAX_FIELDS + 1; count++) {
        struct text line = {0};
        struct fields fields;
        line_begin(&line, "io");
        for (int i = 0; i < count; i++)
            line_number(&line, "key", 1);
        assert_int_equal(line_split(line.data, &fields), count == MAX_FIELDS);
        text_free(&line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escapes_only_percent_and_control_bytes),
        cmocka_unit_test(reads_back_every_byte),
        cmocka_unit_test(escapes_a_byte_wherever_it_lies),
        cmocka_unit_test(cuts_a_value_that_is_too_long),
        cmocka_unit_test(counters_change_in_place),
        cmocka_unit_test(rejects_malformed_lines),
        cmocka_unit_test(rejects_more_fields_than_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
