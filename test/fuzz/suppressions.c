/* Any file is parsed and matched safely, and the rule made for any name matches that name. */
#include "fuzz.h"

#include "model/suppression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *content = strndup((const char *)data, size), *name = strndup(content, 200);
    struct location location = {.module = "/opt/solver", .file = "src/a.c", .function = "save"};
    struct finding finding = {.check = CHECK_SELECTION_OUT_OF_EXTENT,
                              .file = "data/out.h5",
                              .object = name,
                              .location = &location};
    struct suppressions rules = {0};
    struct text problems = {0}, rule = {0};

    suppressions_parse(&rules, content, "rules", &problems);
    assert(is_printable(text_string(&problems)));
    suppressions_match(&rules, &finding);
    suppressions_free(&rules);

    suppression_for(&rule, &finding);
    suppressions_parse(&rules, rule.data, "baseline", &problems);
    assert(rules.count == 1 && suppressions_match(&rules, &finding));
    suppressions_free(&rules);

    text_free(&rule);
    text_free(&problems);
    free(name);
    free(content);
    return 0;
}
