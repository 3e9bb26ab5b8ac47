/* Hands each pattern to the PATTERN_CHECK lines of table.def, so that their advice comes in the
 * order in which the program met the patterns. */
#include "checks/performance/report/advice.h"

#define CHECKER(name)

#define PATTERN_CHECK(kind, function) void function(struct report *, const struct report_pattern *);
#include "checks/performance/report/table.def"
#undef PATTERN_CHECK

#define PATTERN_CHECK(kind, function) {kind, function},
static const struct {
    enum pattern_kind kind;
    void (*check)(struct report *, const struct report_pattern *);
} checks[] = {
#include "checks/performance/report/table.def"
};

static void check_patterns(struct report *report)
{
    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern))
        for (size_t i = 0; pattern->chunk_bytes && i < LENGTH(checks); i++)
            if (checks[i].kind == pattern->kind)
                checks[i].check(report, pattern);
}

const struct report_checker pattern_checks_checker = {.check = check_patterns};
