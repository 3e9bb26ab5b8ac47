#include "model/options.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct options options;

static void parse(const char *string, const char *expected_problems)
{
    struct text problems = {0};

    options_default(&options);
    options_parse(&options, string, &problems);
    assert_string_equal(text_string(&problems), expected_problems);
    text_free(&problems);
}

static void defaults_enforce_and_never_halt(void **state)
{
    (void)state;
    parse(NULL, "");
    assert_true(options.enforce && options.query_io_mode);
    assert_false(options.halt_on_error || options.abort_on_error);
    assert_string_equal(options.record_dir, "");
}

static void takes_every_separator_and_the_last_value(void **state)
{
    (void)state;
    parse(" ;exitcode=3:enforce=OFF;halt_on_error\tcolor=always\nexitcode=255::", "");
    assert_int_equal(options.exitcode, 255);
    assert_false(options.enforce);
    assert_true(options.halt_on_error);
    assert_int_equal(options.color, CHOICE_ALWAYS);
}

static void quotes_and_braces_protect_separators(void **state)
{
    (void)state;
    parse("under_vol=0;under_info={a=1;b={c d}};record_dir='a:b; \"c'd enforce=0", "");
    assert_string_equal(options.record_dir, "a:b; \"cd");
    assert_false(options.enforce);
}

static void skips_each_wrong_item_and_applies_the_rest(void **state)
{
    (void)state;
    parse("enfroce=0 exitcode=256 max_repeats=-1 log_path halt_on_error=1",
          "unknown option 'enfroce'; did you mean 'enforce'?\n"
          "option 'exitcode' takes a number from 0 to 255, not '256'\n"
          "option 'max_repeats' takes a whole number, not '-1'\n"
          "option 'log_path' needs a value, as in log_path=...");
    assert_true(options.enforce && options.halt_on_error);
    assert_int_equal(options.exitcode, 1);
    assert_int_equal(options.max_repeats, 1);
}

static void takes_a_switch_however_it_is_spaced(void **state)
{
    (void)state;
    static const char *const strings[] = {
        "enforce = 0",  "enforce =0",    "enforce= 0",  "enforce\t=\tno", "enforce 0",
        "enforce: off", "ENFORCE=False", "--enforce=0", "enforce=0,",     "help,enforce=0 , print",
        "enforce = '0'"};

    for (size_t i = 0; i < LENGTH(strings); i++) {
        parse(strings[i], "");
        assert_false(options.enforce);
    }
    parse("halt-on-error exitcode = 7", "");
    assert_true(options.halt_on_error);
    assert_int_equal(options.exitcode, 7);
}

static void tells_a_path_from_the_item_after_it(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"record_dir=rec,halt_on_error=1", "rec"},
        {"record_dir=rec, halt_on_error", "rec"},
        {"record_dir = rec , halt_on_error = 1", "rec"},
        {"record_dir= halt_on_error=1", ""},
        {"record_dir= halt_on_error", ""},
        {"record_dir=a,b halt_on_error", "a,b"},
        {"record_dir=lr=0.1,size=32,jobs=4:halt_on_error", "lr=0.1,size=32,jobs=4"},
        {"record_dir='a,job=1',halt_on_error", "a,job=1"},
        {"record_dir = help halt_on_error", "help"},
        {"record_dir= a/n=1 halt_on_error", "a/n=1"},
        {"record_dir=help halt_on_error", "help"},
        {"record_dir=~/a:halt_on_error", "/my home/a"},
        {"record_dir='~':halt_on_error", "/my home"},
        {"record_dir=$HOME/a:halt_on_error", "/my home/a"},
        {"record_dir=${HOME}2/a:halt_on_error", "/my home2/a"},
        {"record_dir='$HOME':halt_on_error", "$HOME"},
        {"record_dir=./~/a:halt_on_error", "./~/a"},
        {"record_dir=~old:halt_on_error", "~old"},
    };

    setenv("HOME", "/my home", 1);
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        parse(pairs[i][0], "");
        assert_string_equal(options.record_dir, pairs[i][1]);
        assert_true(options.halt_on_error);
    }
}

static void keeps_a_list_of_checks_together(void **state)
{
    (void)state;
    parse("disable=a, b ,c,enforce=0 enable=d,e, halt_on_error", "");
    assert_string_equal(options.disable, "a, b ,c");
    assert_string_equal(options.enable, "d,e");
    assert_true(options.halt_on_error && !options.enforce);
}

static void refuses_what_it_could_only_guess(void **state)
{
    (void)state;
    parse("record_dir=my new records max_datasets=1,000 job=“a” log_path=x,halt_on_eror=1",
          "a value with a space needs quotes: record_dir=\"my new records\"\n"
          "option 'max_datasets' takes a whole number, not '1,000'\n"
          "option 'job' has typographic quotes; use ' or \"\n"
          "unknown option 'halt_on_eror'; did you mean 'halt_on_error'?");
    assert_string_equal(options.record_dir, "");
    assert_string_equal(options.log_path, "x");
    unsetenv("HOME");
    parse("record_dir=~/a", "cannot expand '~/a': HOME is not set");
}

static void names_a_quote_that_stays_open(void **state)
{
    (void)state;
    parse("record_dir='out", "the value of option 'record_dir' has no closing quote");
    assert_string_equal(options.record_dir, "");
}

static void names_a_brace_that_stays_open(void **state)
{
    (void)state;
    parse("under_info={;halt_on_error=1", "the value of option 'under_info' has no closing brace");
}

static void takes_the_longest_text_and_no_longer(void **state)
{
    (void)state;
    struct text string = {0}, problems = {0};

    text_format(&string, "record_dir=%0*d", OPTION_TEXT_SIZE - 1, 0);
    parse(string.data, "");
    text_add(&string, "0");
    options_parse(&options, string.data, &problems);
    assert_non_null(strstr(text_string(&problems), "at most 4095 bytes"));
    assert_int_equal(strlen(options.record_dir), OPTION_TEXT_SIZE - 1);
    text_free(&problems);
    text_free(&string);
}

static void gives_back_any_appended_value(void **state)
{
    (void)state;
    static const char alphabet[] = "a\"'{}:; =,$";
    const size_t letters = sizeof alphabet - 1;

    for (size_t n = 0; n < letters * letters * letters; n++) {
        char value[] = {alphabet[n % letters], alphabet[n / letters % letters],
                        alphabet[n / letters / letters], '\0'};
        struct text string = {0};
        options_append(&string, "record_dir", value);
        options_append(&string, "exitcode", "9");
        parse(string.data, "");
        assert_string_equal(options.record_dir, value);
        assert_int_equal(options.exitcode, 9);
        text_free(&string);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_enforce_and_never_halt),
        cmocka_unit_test(takes_every_separator_and_the_last_value),
        cmocka_unit_test(quotes_and_braces_protect_separators),
        cmocka_unit_test(skips_each_wrong_item_and_applies_the_rest),
        cmocka_unit_test(takes_a_switch_however_it_is_spaced),
        cmocka_unit_test(tells_a_path_from_the_item_after_it),
        cmocka_unit_test(keeps_a_list_of_checks_together),
        cmocka_unit_test(refuses_what_it_could_only_guess),
        cmocka_unit_test(names_a_quote_that_stays_open),
        cmocka_unit_test(names_a_brace_that_stays_open),
        cmocka_unit_test(takes_the_longest_text_and_no_longer),
        cmocka_unit_test(gives_back_any_appended_value),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
