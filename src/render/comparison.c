#include "render/comparison.h"

#include "render/json.h"
#include "render/problem.h"
#include "render/verdict.h"
#include "report/outcome.h"
#include "report/problems.h"

enum {
    PROBLEMS_SHOWN = 20,
    LINES_SHOWN = 15,
    SCHEMA = 1
};

/* A line whose counts are the same is shown if its time changed by this share of the whole. */
#define NOTABLE_CHANGE 0.05

static const struct state {
    const char *name;
    enum run run;
    bool is_paired;
} states[] = {{"new", RUN_B, false}, {"gone", RUN_A, false}, {"unchanged", RUN_B, true}};

static const char *const run_names[RUN_COUNT] = {"a", "b"};

/* Begin with NULL. */
static const struct compared_problem *next_in(const struct state *state,
                                              const struct comparison *comparison,
                                              const struct compared_problem *item, bool all)
{
    for (item = item ? table_next(item) : comparison->problems[state->run]; item;
         item = table_next(item))
        if (!!item->paired.partner == state->is_paired && (all || item->problem->is_loud))
            break;
    return item;
}

static size_t count_in(const struct state *state, const struct comparison *comparison, bool all)
{
    size_t count = 0;

    for (const struct compared_problem *item = NULL;
         (item = next_in(state, comparison, item, all));)
        count++;
    return count;
}

static bool is_whole(const struct report *report)
{
    struct text troubles = {0};

    render_troubles(&troubles, report);
    bool has_none = !troubles.length;
    text_free(&troubles);
    return has_none;
}

static void add_heading(struct text *out, const struct comparison *comparison,
                        const struct view *view)
{
    text_format(out, "%sh5san: problems:", view->color ? "\033[1m" : "");
    for (const struct state *state = states; state < states + LENGTH(states); state++)
        text_format(out, "%s %zu %s", state == states ? "" : ",",
                    count_in(state, comparison, view->all), state->name);
    text_format(out, "%s\n", view->color ? "\033[0m" : "");
    for (enum run run = RUN_A; run < RUN_COUNT; run++) {
        text_format(out, "  %c  ", 'A' + run);
        text_visible(out, comparison->reports[run].folder);
        text_add(out, ": ");
        render_verdict(out, &comparison->reports[run]);
        text_add(out, "\n");
    }
    if (!is_whole(&comparison->reports[RUN_B]))
        text_add(out, "B is not a whole run, so what is gone may only not have been reached\n");
}

static void add_problem(struct text *out, const struct compared_problem *item)
{
    const struct compared_problem *before = item->paired.partner;
    const struct finding *finding = problem_finding(item->problem);
    struct text title = {0};

    problem_title(&title, item->problem);
    if (before && before->problem->count != item->problem->count)
        text_format(&title, " (%s -> %s times)", words_number(before->problem->count).text,
                    words_number(item->problem->count).text);
    text_format(out, "  %-7s ", severity_name(finding->severity));
    text_visible(out, text_string(&title));
    text_add(out, "\n          ");
    text_visible(out, finding->message);
    text_add(out, "\n");
    text_free(&title);
}

static void add_problems(struct text *out, const struct state *state,
                         const struct comparison *comparison, bool all)
{
    size_t count = 0;

    for (const struct compared_problem *item = NULL;
         (item = next_in(state, comparison, item, all));) {
        if (!count)
            text_format(out, "\n%s:\n", state->name);
        if (count++ < PROBLEMS_SHOWN || all)
            add_problem(out, item);
    }
    if (count > PROBLEMS_SHOWN && !all)
        text_format(out, "  and %zu more; --all shows them\n", count - PROBLEMS_SHOWN);
}

/* 0% and 100% mean none and all, so rounding never gives them. */
static struct words collective_share(const uint64_t *costs)
{
    uint64_t part = costs[COST_COLLECTIVE_TRANSFERS], whole = costs[COST_MPI_TRANSFERS];
    struct words words = {"-"};
    unsigned share = whole ? (unsigned)(100.0 * (double)part / (double)whole) : 0;

    if (whole)
        snprintf(words.text, sizeof words.text, "%u%%",
                 (unsigned)smaller(larger(share, part > 0), part < whole ? 99 : 100));
    return words;
}

static void add_cell(struct text *out, int width, struct words a, struct words b)
{
    struct text cell = {0};

    text_add(&cell, a.text);
    if (strcmp(a.text, b.text) != 0)
        text_format(&cell, " -> %s", b.text);
    text_format(out, "%*s  ", width, text_string(&cell));
    text_free(&cell);
}

static void add_costs(struct text *out, const struct line_change *change, bool uses_mpi)
{
    const uint64_t *a = change->costs[RUN_A], *b = change->costs[RUN_B];

    add_cell(out, 16, words_number(a[COST_CALLS]), words_number(b[COST_CALLS]));
    add_cell(out, 20, words_bytes(a[COST_BYTES]), words_bytes(b[COST_BYTES]));
    if (uses_mpi)
        add_cell(out, 12, collective_share(a), collective_share(b));
    add_cell(out, 18, words_duration(a[COST_NANOSECONDS]), words_duration(b[COST_NANOSECONDS]));
}

static void add_place(struct text *out, const struct line_change *change)
{
    const struct user_line *a = change->lines[RUN_A], *b = change->lines[RUN_B], *line = b ? b : a;
    struct text place = {0};

    if (*line->file)
        location_brief(&place, line->frame);
    else
        text_add(&place, "no line");
    if (!a || !b) {
        text_add(&place, a ? " (only in A)" : " (only in B)");
    } else if (a->number != b->number || strcmp(a->file, b->file) != 0) {
        text_add(&place, " (was ");
        location_brief(&place, a->frame);
        text_add(&place, ")");
    }
    text_visible(out, text_string(&place));
    text_add(out, "\n");
    text_free(&place);
}

static void add_lines(struct text *out, const struct comparison *comparison, bool all)
{
    const struct line_change *total = &comparison->total;
    bool uses_mpi =
        total->costs[RUN_A][COST_MPI_TRANSFERS] || total->costs[RUN_B][COST_MPI_TRANSFERS];
    size_t shown = 0;

    text_format(out,
                "\nFrom A to B, the largest change first. Counts are exact; times vary from run to "
                "run.\n%s%16s  %20s  %s%18s  line\n",
                runs_time_all_calls(comparison->reports)
                    ? ""
                    : "One run has no record of other calls, so only reads and writes count.\n",
                "calls", "bytes", uses_mpi ? "  collective  " : "", "time (noisy)");
    add_costs(out, total, uses_mpi);
    text_add(out, "all lines\n");
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct line_change *change = &comparison->changes[i];
        if (all ||
            (shown < LINES_SHOWN && (counts_differ(change) || change->size >= NOTABLE_CHANGE))) {
            add_costs(out, change, uses_mpi);
            add_place(out, change);
            shown++;
        }
    }
    if (shown < comparison->change_count)
        text_format(out, "%zu more line%s changed less or not at all; --all shows them\n",
                    comparison->change_count - shown, plural(comparison->change_count - shown));
}

void render_comparison(const struct comparison *comparison, const struct view *view)
{
    struct text out = {0};

    add_heading(&out, comparison, view);
    for (const struct state *state = states; state < states + LENGTH(states); state++)
        add_problems(&out, state, comparison, view->all);
    add_lines(&out, comparison, view->all);
    render_flush(&out, view);
    text_free(&out);
}

static void json_costs(struct json *json, const uint64_t *costs)
{
    json_number(json, "calls", costs[COST_CALLS]);
    json_number(json, "bytes", costs[COST_BYTES]);
    json_number(json, "mpi_transfers", costs[COST_MPI_TRANSFERS]);
    json_number(json, "collective_transfers", costs[COST_COLLECTIVE_TRANSFERS]);
    json_seconds(json, "seconds", costs[COST_NANOSECONDS]);
}

static void json_run(struct json *json, const struct comparison *comparison, enum run run)
{
    struct text verdict = {0};

    json_open(json, run_names[run], '{');
    json_string(json, "folder", comparison->reports[run].folder);
    render_verdict(&verdict, &comparison->reports[run]);
    json_take(json, "verdict", &verdict);
    json_bool(json, "whole", is_whole(&comparison->reports[run]));
    json_costs(json, comparison->total.costs[run]);
    json_close(json, '}');
}

static void json_problem(struct json *json, const char *key, const struct compared_problem *item)
{
    struct finding finding = *problem_finding(item->problem);

    finding.count = item->problem->count;
    json_open(json, key, '{');
    json_finding(json, &finding);
    json_string(json, "variant", finding.variant);
    json_string(json, "pattern", item->problem->objects.pattern);
    if (item->paired.partner && !key)
        json_problem(json, "before", item->paired.partner);
    json_close(json, '}');
}

static void json_change(struct json *json, const struct line_change *change)
{
    json_open(json, NULL, '{');
    for (enum run run = RUN_A; run < RUN_COUNT; run++) {
        if (!change->lines[run]) {
            json_null(json, run_names[run]);
            continue;
        }
        json_open(json, run_names[run], '{');
        json_place(json, *change->lines[run]->file ? change->lines[run]->frame : NULL);
        json_costs(json, change->costs[run]);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void render_comparison_json(const struct comparison *comparison, const struct view *view)
{
    struct text out = {0};
    struct json json = {.out = &out};

    json_open(&json, NULL, '{');
    json_number(&json, "schema", SCHEMA);
    json_run(&json, comparison, RUN_A);
    json_run(&json, comparison, RUN_B);
    for (const struct state *state = states; state < states + LENGTH(states); state++) {
        json_open(&json, state->name, '[');
        for (const struct compared_problem *item = NULL;
             (item = next_in(state, comparison, item, true));)
            json_problem(&json, NULL, item);
        json_close(&json, ']');
    }
    json_open(&json, "noisy", '[');
    json_string(&json, NULL, "seconds");
    json_close(&json, ']');
    json_open(&json, "lines", '[');
    for (size_t i = 0; i < comparison->change_count; i++)
        json_change(&json, &comparison->changes[i]);
    json_close(&json, ']');
    json_close(&json, '}');
    text_add(&out, "\n");
    render_flush(&out, view);
    text_free(&out);
}
