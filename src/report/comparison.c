#include "report/comparison.h"

#include "report/problems.h"

enum {
    BY_LINE = 1,
    BY_STACK = 2,
    BY_SUBJECT = 4,
    /* A time is taken to vary by one part in this many from run to run. */
    TIME_NOISE = 5
};

static uint64_t identity_of(const struct comparison *comparison, enum run run,
                            const struct location *frame)
{
    const struct user_line *line = user_line_at(comparison->lines[run], frame);

    return (uintptr_t)(run == RUN_A && line->paired.partner ? line->paired.partner : line);
}

static void add_problem(struct comparison *comparison, enum run run, const struct problem *problem)
{
    const struct location *place = problem_finding(problem)->location;
    struct compared_problem *compared =
        must(table_add(&comparison->problems[run], problem->entry.key, sizeof *compared));

    compared->problem = problem;
    compared->stack = compared->line = identity_of(comparison, run, location_or_nowhere(place));
    for (struct stack_walk walk = {place}; stack_next_caller(&walk);)
        compared->stack = hash_mix(compared->stack, identity_of(comparison, run, walk.frame));
    for (size_t i = 0; i < problem->consequence_count; i++)
        add_problem(comparison, run, problem->consequences[i]);
}

/* A failure that the program used to handle, and no longer does, is a new problem. */
static uint64_t likeness(const void *thing, unsigned fields)
{
    const struct compared_problem *compared = thing;
    const struct problem *problem = compared->problem;
    const struct finding *finding = problem_finding(problem);
    const char *subject = problem->objects.count ? problem->objects.pattern : finding->file;
    uint64_t key = hash_string(finding->severity, finding_check_name(finding));

    if (fields == BY_SUBJECT && !subject)
        return 0;
    key = hash_mix(key, fields & BY_LINE ? compared->line : 0);
    key = hash_mix(key, fields & BY_STACK ? compared->stack : 0);
    key = hash_string(key, fields & BY_SUBJECT ? subject : NULL);
    return fields == (BY_LINE | BY_SUBJECT) ? key : hash_string(key, finding->variant);
}

static void add_change(struct comparison *comparison, const struct user_line *a,
                       const struct user_line *b)
{
    struct line_change change = {{a, b}, .order = comparison->change_count};

    for (enum run run = RUN_A; run < RUN_COUNT; run++) {
        for (enum cost cost = 0; change.lines[run] && cost < COST_COUNT; cost++) {
            uint64_t *total = &comparison->total.costs[run][cost];
            *total =
                saturating_sum(*total, change.costs[run][cost] = change.lines[run]->costs[cost]);
        }
    }
    if (change.costs[RUN_A][COST_CALLS] || change.costs[RUN_B][COST_CALLS])
        *(struct line_change *)must(
            array_add(&comparison->changes, &comparison->change_count, sizeof change)) = change;
}

static double size_of(const struct line_change *change, const struct line_change *total)
{
    double size = 0;

    for (enum cost cost = 0; cost < COST_COUNT; cost++) {
        uint64_t high = larger(change->costs[RUN_A][cost], change->costs[RUN_B][cost]);
        uint64_t low = smaller(change->costs[RUN_A][cost], change->costs[RUN_B][cost]);
        uint64_t whole = larger(total->costs[RUN_A][cost], total->costs[RUN_B][cost]);
        bool is_noise = cost == COST_NANOSECONDS && high - low < high / TIME_NOISE;
        if (high > low && !is_noise && (double)(high - low) / (double)whole > size)
            size = (double)(high - low) / (double)whole;
    }
    return size;
}

static int largest_first(const void *left, const void *right)
{
    const struct line_change *a = left, *b = right;

    return a->size != b->size ? (a->size < b->size ? 1 : -1) : compare_numbers(a->order, b->order);
}

static void compare_costs(struct comparison *comparison)
{
    for (const struct user_line *b = (void *)comparison->lines[RUN_B]; b; b = table_next(b))
        add_change(comparison, b->paired.partner, b);
    for (const struct user_line *a = (void *)comparison->lines[RUN_A]; a; a = table_next(a))
        if (!a->paired.partner)
            add_change(comparison, a, NULL);
    for (size_t i = 0; i < comparison->change_count; i++)
        comparison->changes[i].size = size_of(&comparison->changes[i], &comparison->total);
    array_sort(comparison->changes, comparison->change_count, sizeof *comparison->changes,
               largest_first);
}

struct comparison compare_runs(const struct report reports[RUN_COUNT])
{
    static const struct pairing_rule rules[] = {{likeness, BY_STACK | BY_SUBJECT, true},
                                                {likeness, BY_STACK, true},
                                                {likeness, BY_LINE | BY_SUBJECT, true},
                                                {likeness, BY_SUBJECT}};
    struct comparison comparison = {reports};

    user_lines_match(comparison.lines, reports);
    for (enum run run = RUN_A; run < RUN_COUNT; run++)
        for (size_t i = 0; i < reports[run].problem_count; i++)
            add_problem(&comparison, run, reports[run].problems[i]);
    for (size_t i = 0; i < LENGTH(rules); i++)
        pair_off(comparison.problems, rules[i]);
    compare_costs(&comparison);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    for (enum run run = RUN_A; run < RUN_COUNT; run++) {
        table_free(&comparison->lines[run], NULL);
        table_free(&comparison->problems[run], NULL);
    }
    free(comparison->changes);
}

bool counts_differ(const struct line_change *change)
{
    return memcmp(change->costs[RUN_A], change->costs[RUN_B],
                  COST_NANOSECONDS * sizeof(uint64_t)) != 0;
}
