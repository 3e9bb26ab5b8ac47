#include "model/catalogue.h"

#include "base/spelling.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

_Static_assert(CHECK_COUNT < 64, "a check_set has a bit for each check, and one for unknown ones");

static const struct {
    const char *name;
    enum severity severity;
    bool is_opt_in;
} catalogue[] = {
#define CHECK(id, name, severity) {name, SEVERITY_##severity},
#define OPT_IN_CHECK(id, name, severity) {name, SEVERITY_##severity, true},
#include "model/catalogue.def"
#undef OPT_IN_CHECK
#undef CHECK
};

static const char *const severities[] = {"note", "advice", "warning", "error"};

const char *check_name(enum check check)
{
    return catalogue[check].name;
}

enum severity check_severity(enum check check)
{
    return catalogue[check].severity;
}

bool check_is_opt_in(enum check check)
{
    return catalogue[check].is_opt_in;
}

enum check check_find(const char *name)
{
    enum check check = 0;

    while (check < CHECK_COUNT && strcasecmp(name, catalogue[check].name) != 0)
        check++;
    return check;
}

const char *severity_name(enum severity severity)
{
    return severities[severity];
}

enum severity severity_find(const char *name)
{
    enum severity severity = 0;

    while (severity < SEVERITY_COUNT && strcasecmp(name, severities[severity]) != 0)
        severity++;
    return severity;
}

const char *check_nearest(const char *name)
{
    const char *best = catalogue[0].name;

    for (enum check check = 0; check < CHECK_COUNT; check++) {
        if (*name && strcasestr(catalogue[check].name, name))
            return catalogue[check].name;
        if (spelling_distance(name, catalogue[check].name) < spelling_distance(name, best))
            best = catalogue[check].name;
    }
    return best;
}

check_set checks_matching(const char *pattern)
{
    check_set set = 0;
    bool is_all = strcasecmp(pattern, "all") == 0 || strcmp(pattern, "*") == 0;
    bool is_glob = strpbrk(pattern, "*?[\\");

    for (enum check check = 0; check < CHECK_COUNT; check++)
        if (is_all || (is_glob ? fnmatch(pattern, catalogue[check].name, FNM_CASEFOLD)
                               : strcasecmp(pattern, catalogue[check].name)) == 0)
            set |= (check_set)1 << check;
    return set;
}

check_set checks_listed(const char *list, struct text *problems)
{
    check_set set = 0;

    while (*(list += strspn(list, ", "))) {
        char item[96];
        size_t length = strcspn(list, ", ");
        snprintf(item, sizeof item, "%.*s", (int)length, list);
        list += length;
        set |= checks_matching(item);
        if (!checks_matching(item)) {
            text_separate(problems, "\n");
            text_add(problems, "unknown check '");
            text_visible(problems, item);
            text_format(problems, "'; did you mean '%s'?", check_nearest(item));
        }
    }
    return set;
}

check_set checks_disabled(const struct options *options, struct text *problems)
{
    check_set off = checks_listed(options->disable, problems);

    if (!options->detect_leaks)
        off |= checks_matching("*-leak");
    return off & ~checks_listed(options->enable, problems);
}

check_set checks_not_asked_for(const struct options *options)
{
    struct text ignored = {0};
    check_set opt_in = 0, asked_for = checks_listed(options->enable, &ignored);

    text_free(&ignored);
    for (enum check check = 0; check < CHECK_COUNT; check++)
        opt_in |= (check_set)check_is_opt_in(check) << check;
    return opt_in & ~asked_for;
}
