#include "model/ranks.h"

#include "base/table.h"

enum {
    RUNS_SHOWN = 6
};

/* The first run that does not end before `rank`. */
static size_t run_reaching(const struct ranks *ranks, int rank)
{
    size_t low = 0, high = ranks->run_count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranks->runs[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool ranks_add_run(struct ranks *ranks, struct rank_run run)
{
    size_t count = ranks->run_count, at = run_reaching(ranks, run.first - 1), after = at;

    for (; after < count && ranks->runs[after].first - 1 <= run.last; after++) {
        run.first = ranks->runs[after].first < run.first ? ranks->runs[after].first : run.first;
        run.last = ranks->runs[after].last > run.last ? ranks->runs[after].last : run.last;
    }
    if (after == at && !array_add(&ranks->runs, &ranks->run_count, sizeof run))
        return false;
    if (after != at + 1)
        memmove(&ranks->runs[at + 1], &ranks->runs[after], (count - after) * sizeof run);
    ranks->runs[at] = run;
    ranks->run_count = at + 1 + count - after;
    return true;
}

bool ranks_add(struct ranks *ranks, int rank)
{
    return rank < 0 || ranks_add_run(ranks, (struct rank_run){rank, rank});
}

void ranks_add_all(struct ranks *ranks, const struct ranks *others)
{
    for (size_t i = 0; i < others->run_count; i++)
        ranks_add_run(ranks, others->runs[i]);
}

bool ranks_contain(const struct ranks *ranks, int rank)
{
    size_t at = run_reaching(ranks, rank);

    return at < ranks->run_count && ranks->runs[at].first <= rank;
}

size_t ranks_count(const struct ranks *ranks)
{
    size_t count = 0;

    for (size_t i = 0; i < ranks->run_count; i++)
        count += (size_t)(ranks->runs[i].last - ranks->runs[i].first) + 1;
    return count;
}

void ranks_list(struct text *out, const struct ranks *ranks)
{
    for (size_t i = 0; i < ranks->run_count; i++) {
        text_format(out, "%s%d", i ? ", " : "", ranks->runs[i].first);
        if (ranks->runs[i].last > ranks->runs[i].first)
            text_format(out, "-%d", ranks->runs[i].last);
    }
}

bool rank_parse(const char **at, long *rank)
{
    char *end;

    *at += strspn(*at, " ");
    *rank = strtol(*at, &end, 10);
    bool valid = **at >= '0' && **at <= '9' && *rank < MAX_RANKS;
    *at = end;
    return valid;
}

bool ranks_parse(struct ranks *ranks, const char *string)
{
    for (size_t added = 0;; string++) {
        long first, last;
        if (!rank_parse(&string, &first))
            return false;
        last = first;
        if (*string == '-' && (string++, !rank_parse(&string, &last) || last < first))
            return false;
        if ((added += (size_t)(last - first) + 1) > MAX_RANKS)
            return false;
        if (!ranks_add_run(ranks, (struct rank_run){(int)first, (int)last}))
            return false;
        if (*string != ',')
            return *string == '\0';
    }
}

void ranks_format(struct text *out, const struct ranks *ranks)
{
    struct ranks shown = {ranks->runs, smaller(ranks->run_count, RUNS_SHOWN)};

    text_format(out, "rank%s ", plural(ranks_count(ranks)));
    ranks_list(out, &shown);
    if (shown.run_count < ranks->run_count)
        text_format(out, " and %zu more", ranks_count(ranks) - ranks_count(&shown));
}

void ranks_free(struct ranks *ranks)
{
    free(ranks->runs);
    *ranks = (struct ranks){0};
}
