/* The checks that exist, and severities. A check's manual is the leading comment of its file. */
#ifndef H5SAN_MODEL_CATALOGUE_H
#define H5SAN_MODEL_CATALOGUE_H

#include "model/options.h"

/* In the order, and with the values, of h5san_severity_t. */
enum severity {
    SEVERITY_NOTE,
    SEVERITY_ADVICE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
    SEVERITY_COUNT
};

enum check {
#define CHECK(id, name, severity) CHECK_##id,
#define OPT_IN_CHECK CHECK
#include "model/catalogue.def"
#undef OPT_IN_CHECK
#undef CHECK
    CHECK_COUNT
};

/* Bit n stands for check n. */
typedef uint64_t check_set;

const char *check_name(enum check check);

/* The usual severity; a check may give one finding another. */
enum severity check_severity(enum check check);

bool check_is_opt_in(enum check check);

/* These ignore case, and return the COUNT value for an unknown name. */
enum check check_find(const char *name);
enum severity severity_find(const char *name);

const char *severity_name(enum severity severity);
const char *check_nearest(const char *name);

/* The checks that one name or glob stands for, ignoring case. */
check_set checks_matching(const char *pattern);

/* The checks that a comma-separated list stands for; an item that matches none adds a line to
 * `problems`. */
check_set checks_listed(const char *list, struct text *problems);

/* What the options disable, enable and detect_leaks leave switched off. */
check_set checks_disabled(const struct options *options, struct text *problems);

/* The opt-in checks that the option enable does not ask for. Unlike a disabled one, such a check is
 * still reported if another process ran it. */
check_set checks_not_asked_for(const struct options *options);

#endif
