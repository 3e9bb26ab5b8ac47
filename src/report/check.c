#include "report/check.h"

void *checker_state(struct report *report, const struct report_checker *checker)
{
    struct kept_state *kept = must(table_get(&report->states, (uintptr_t)checker, sizeof *kept));

    if (!kept->state) {
        kept->state = must(calloc(1, checker->state_size));
        kept->release = checker->release;
    }
    return kept->state;
}
