#include "model/suppression.h"

#include "model/suppression_glob.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static const char *const pieces[] = {"a", "b",  "ab",   "/",    "/",  ".",    "./", ":",  "*",
                                     "?", "12", "1-20", " in ", "()", "[ab]", "\\", "\"", "c"};

enum {
    NAME_PIECES = 8 /* the first ones */
};

static char *made_up(size_t choices)
{
    static uint32_t state = 1;
    struct text text = {0};

    for (size_t count = 0; !count || (count < 5 && state >> 30); count++) {
        state = state * 1664525 + 1013904223;
        text_add(&text, pieces[(state >> 12) % choices]);
    }
    return text_take(&text);
}

static const struct suppression *first_match(const struct suppressions *rules,
                                             const struct finding *finding)
{
    for (const struct suppression *rule = rules->items; rule < rules->items + rules->count; rule++)
        if (glob_matches(rule->glob, finding) ||
            (rule->unquoted && glob_matches(rule->unquoted, finding)))
            return rule;
    return NULL;
}

static void add_rule(struct suppressions *rules, const char *glob)
{
    struct text rule = {0}, problem = {0};

    text_format(&rule, "*:%s", glob);
    suppressions_add(rules, rule.data, "rules", 1, &problem);
    text_free(&problem);
    text_free(&rule);
}

static void finds_the_rule_that_trying_each_would(void **state)
{
    unsigned matched = 0;

    (void)state;
    for (int round = 0; round < 4000; round++) {
        struct suppressions rules = {0};
        struct location place = {.file = made_up(NAME_PIECES),
                                 .function = made_up(NAME_PIECES),
                                 .module = made_up(NAME_PIECES),
                                 .line = 12};
        struct finding finding = {
            .file = made_up(NAME_PIECES), .object = made_up(NAME_PIECES), .location = &place};
        for (int i = 0; i < 10; i++) {
            char *glob = made_up(LENGTH(pieces));
            add_rule(&rules, glob);
            free(glob);
        }
        assert_ptr_equal(suppressions_match(&rules, &finding), first_match(&rules, &finding));
        matched += first_match(&rules, &finding) != NULL;
        free(finding.file);
        free(finding.object);
        location_release(&place);
        suppressions_free(&rules);
    }
    assert_true(matched > 1000 && matched < 3500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_rule_that_trying_each_would)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
