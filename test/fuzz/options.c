/* Any string is parsed safely, and comes back unchanged when it is quoted as a value. */
#include "fuzz.h"

#include "model/catalogue.h"
#include "model/options.h"
#include "model/ranks.h"

static void parse_as_ranks(const char *string)
{
    struct ranks ranks = {0}, again = {0};
    struct text list = {0};

    if (ranks_parse(&ranks, string)) {
        for (size_t i = 1; i < ranks.run_count; i++)
            assert(ranks.runs[i - 1].last + 1 < ranks.runs[i].first);
        ranks_list(&list, &ranks);
        assert(ranks_parse(&again, text_string(&list)));
        assert(ranks_count(&again) == ranks_count(&ranks));
    }
    text_free(&list);
    ranks_free(&again);
    ranks_free(&ranks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct options options;
    struct text problems = {0}, quoted = {0};
    char *string = strndup((const char *)data, size);

    options_default(&options);
    assert(options_parse(&options, string, &problems) <= strlen(string));
    checks_disabled(&options, &problems);
    assert(is_printable(text_string(&problems)));

    options_append(&quoted, "job", string);
    options_parse(&options, text_string(&quoted), &problems);
    assert(strlen(string) >= OPTION_TEXT_SIZE || strcmp(options.job, string) == 0);

    parse_as_ranks(string);
    text_free(&quoted);
    text_free(&problems);
    free(string);
    return 0;
}
