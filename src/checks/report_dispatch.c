/* Lists the checks that run in the report. */
#include "report/check.h"

#define PATTERN_CHECK(kind, function)

#define CHECKER(name) extern const struct report_checker name##_checker;
#include "checks/report_families.def"
#undef CHECKER

#define CHECKER(name) &name##_checker,
const struct report_checker *const report_checkers[] = {
#include "checks/report_families.def"
    NULL};
