#include "record/finding_data.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static struct finding *read_from(char *line)
{
    struct finding *finding = calloc(1, sizeof *finding);
    struct fields fields;

    assert_true(line_split(line, &fields));
    finding_data_read(finding, &fields);
    return finding;
}

static void joined_fixes_survive_a_record(void **state)
{
    struct findings list = {0};
    struct text line = {0}, help = {0};
    struct finding *written = finding_add(&list, CHECK_COLLECTIVE_FELL_BACK, "independent", "slow");

    (void)state;
    finding_fix(written, FIX_DID_YOU_MEAN, "replaced");
    finding_fix(written, FIX_AVOID_CONVERSION);
    finding_fix_and(written, FIX_UNSET_OPT_TYPES);
    finding_fix_or(written, FIX_ENLARGE_CONVERSION_BUFFER, "4096");
    finding_word_help(written);
    assert_string_equal(written->help, "use the dataset's type in memory, and unset "
                                       "HDF5_MPI_OPT_TYPES; or raise H5Pset_buffer to 4096 bytes");
    line_begin(&line, "finding");
    finding_data_write(&line, written);
    struct finding *again = read_from(line.data);
    fixes_format(&help, (struct language){0}, again->fixes, again->fix_count);
    assert_string_equal(text_string(&help), written->help);
    assert_string_equal(again->variant, "independent");
    finding_free(again);
    text_free(&help);
    text_free(&line);
    findings_free(&list);
}

static void unknown_fix_drops_the_others(void **state)
{
    struct finding *finding = read_from((char[]){"finding\tfix=gunzip\tor_fix=from-the-future"});

    (void)state;
    assert_int_equal(finding->fix_count, 0);
    finding_free(finding);
}

static void old_picture_becomes_numbers(void **state)
{
    struct finding *finding = read_from((char[]){"finding\tpicture=10:-2:11,6:0:5"});
    const struct named_numbers *low = finding_numbers_named(finding, "low");

    (void)state;
    assert_int_equal(low->count, 2);
    assert_true((int64_t)low->values[0] == -2);
    assert_int_equal(finding_numbers_named(finding, "shape")->values[1], 6);
    assert_int_equal(finding_numbers_named(finding, "high")->values[0], 11);
    finding_free(finding);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(joined_fixes_survive_a_record),
                                       cmocka_unit_test(unknown_fix_drops_the_others),
                                       cmocka_unit_test(old_picture_becomes_numbers)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
