#include "report/report.h"

#include <fnmatch.h>
#include <stdio.h>

struct string {
    struct entry entry;
    char text[];
};

const char *report_string(struct report *report, const char *string)
{
    if (!string)
        return NULL;
    size_t size = strlen(string) + 1;
    uint64_t key = hash_string(0, string);
    struct string *kept = table_find(report->strings, key);
    if (!kept) {
        kept = must(table_add(&report->strings, key, sizeof *kept + size));
        memcpy(kept->text, string, size);
    }
    return kept->text;
}

const char *report_unknown_name(struct report *report, const char *name)
{
    struct text visible = {0};

    text_visible(&visible, name);
    name = report_string(report, text_string(&visible));
    text_free(&visible);
    return name;
}

bool process_is_complete(const struct process *process)
{
    return process->state & STATE_FINISHED && !process->problem && !process->cut;
}

bool process_died(const struct process *process)
{
    return !(process->state & STATE_FINISHED) && !process->running;
}

/* A kill can cut the last line short, and nothing is lost by that. */
bool process_was_read_in_part(const struct process *process)
{
    return process->problem || (process->cut && process->state & STATE_FINISHED);
}

bool process_is_in_call(const struct process *process)
{
    return process->status[STATUS_TICKS] % 2;
}

uint64_t dataset_size(const struct report_dataset *dataset)
{
    return dataset->form->is_null
               ? 0
               : saturating_product(shape_elements(dataset->form->ndims, dataset->form->dimensions),
                                    dataset->form->element_size);
}

static bool matches(const char *glob, const char *name)
{
    return !glob || (name && (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0 ||
                              fnmatch(glob, path_base(name), 0) == 0));
}

bool filter_admits(const struct filter *filter, const char *file, const char *object)
{
    return matches(filter->file, file) && matches(filter->dataset, object);
}

bool filter_admits_rank(const struct filter *filter, int rank)
{
    return !filter->ranks.run_count || ranks_contain(&filter->ranks, rank);
}

static bool admits_finding(const struct report *report, const struct finding *finding,
                           const struct ranks *ranks)
{
    const struct filter *filter = &report->filter;
    check_set bit = (check_set)1 << finding->check;
    bool has_rank = !filter->ranks.run_count;

    for (size_t i = 0; i < ranks->run_count; i++)
        for (int rank = ranks->runs[i].first; !has_rank && rank <= ranks->runs[i].last; rank++)
            has_rank = filter_admits_rank(filter, rank);
    return has_rank && (!filter->checks || filter->checks & bit) &&
           filter_admits(filter, finding->file, finding->object);
}

/* Advice on a call to which none of the user's code led, as in h5dump. A file can be repacked
 * whoever wrote it, and the chunks that a Python library's own threads read are still the user's
 * choice. */
static bool cannot_be_followed(const struct finding *finding)
{
    const struct location *place = finding->location;
    bool is_on_chunks =
        finding->check == CHECK_CHUNK_SHAPE || finding->check == CHECK_CHUNK_CACHE_THRASH;

    return finding->severity == SEVERITY_ADVICE && place && place->stack &&
           !place->stack->has_users && finding->check != CHECK_WASTED_SPACE &&
           !(is_on_chunks && speaks(language_of(place), IN_PYTHON));
}

static bool same_notes(const struct finding *a, const struct finding *b)
{
    for (size_t i = 0; a->note_count == b->note_count && i < a->note_count; i++)
        if (strcmp(a->notes[i], b->notes[i]) != 0)
            return false;
    return a->note_count == b->note_count;
}

struct left_state {
    struct entry entry;
    struct report_finding *item;
};

static void link_cause(struct report *report, struct report_finding *item,
                       const struct finding *finding)
{
    const struct left_state *followed = table_find(report->left_states, finding->follows);

    if (followed && !item->cause && followed->item->order < item->order)
        item->cause = followed->item;
    if (finding->leaves && !table_find(report->left_states, finding->leaves))
        ((struct left_state *)must(
             table_add(&report->left_states, finding->leaves, sizeof *followed)))
            ->item = item;
}

void report_raised_by(struct report_finding *item, const struct process *process)
{
    const char *command = process ? process_command(process) : NULL;

    if (item && command &&
        (!item->command_count || item->commands[item->command_count - 1] != command))
        *(const char **)must(array_add(&item->commands, &item->command_count, sizeof(char *))) =
            command;
}

struct report_finding *report_add(struct report *report, struct finding *finding,
                                  const struct ranks *ranks)
{
    must(finding);
    if (!admits_finding(report, finding, ranks) || cannot_be_followed(finding)) {
        finding_free(finding);
        return NULL;
    }
    finding_word_help(finding);
    uint64_t key = hash_mix(hash_string(finding->severity, finding_check_name(finding)),
                            stack_hash(finding->location));
    key = hash_string(hash_string(hash_string(key, finding->message), finding->file),
                      finding->object);
    struct report_finding *merged = must(table_get(&report->findings, key, sizeof *merged));
    ranks_add_all(&merged->ranks, ranks);
    if (!merged->finding)
        merged->order = table_count(report->findings);
    link_cause(report, merged, finding);
    if (merged->finding) {
        merged->notes_differ |= !same_notes(merged->finding, finding);
        merged->finding->count += finding->count;
        finding_free(finding);
    } else {
        merged->finding = finding;
        merged->first_rank = ranks->run_count ? ranks->runs[0].first : NO_RANK;
        merged->is_loud = finding->severity != SEVERITY_NOTE;
    }
    return merged;
}

void report_refuse(struct report *report, const struct text *reason)
{
    *(const char **)must(array_add(&report->refusals, &report->refusal_count, sizeof(char *))) =
        report_string(report, text_string(reason));
}

size_t report_count(const struct report *report, enum severity severity, bool or_worse)
{
    size_t count = 0;

    for (size_t i = 0; i < report->finding_count; i++) {
        enum severity actual = report->sorted_findings[i]->finding->severity;
        count += actual == severity || (or_worse && actual > severity);
    }
    return count;
}

struct totals report_totals(const struct report *report)
{
    struct totals totals = {0};

    for (const struct report_row *row = report->rows; row; row = row->next) {
        totals.bytes[row->direction] += row->bytes;
        totals.calls += row->calls;
        totals.nanoseconds += row->nanoseconds;
    }
    return totals;
}

static void free_finding(void *entry)
{
    struct report_finding *item = entry;

    finding_free(item->finding);
    free(item->sides);
    free(item->commands);
    free(item->further);
    ranks_free(&item->ranks);
}

static void free_problem(void *entry)
{
    struct problem *problem = entry;

    free(problem->items);
    free(problem->consequences);
    names_free(&problem->objects);
    names_free(&problem->files);
    names_free(&problem->commands);
    ranks_free(&problem->ranks);
}

static void free_ledger(struct report *report)
{
    for (struct report_row *row = report->rows; row; row = row->next) {
        ranks_free(&row->ranks);
        if (row->details)
            free(row->details->shares);
        free(row->details);
    }
    pool_free(&report->row_pool);
    pool_free(&report->dataset_pool);
    pool_free(&report->forms);
}

static void free_location(void *entry)
{
    location_release(&((struct known_location *)entry)->location);
}

static void free_state(void *entry)
{
    struct kept_state *kept = entry;

    if (kept->release)
        kept->release(kept->state);
    free(kept->state);
}

static void free_call(void *entry)
{
    struct report_call *call = entry;

    ranks_free(&call->ranks);
    free(call->shares);
}

void report_free(struct report *report)
{
    table_free(&report->states, free_state);
    free_ledger(report);
    table_free(&report->calls, free_call);
    table_free(&report->all_problems, free_problem);
    table_free(&report->left_states, NULL);
    table_free(&report->findings, free_finding);
    table_free(&report->locations, free_location);
    table_free(&report->rules, NULL);
    table_free(&report->paths, NULL);
    table_free(&report->strings, NULL);
    suppressions_free(&report->suppressions);
    ranks_free(&report->missing_ranks);
    ranks_free(&report->filter.ranks);
    free(report->problems);
    free(report->sorted_findings);
    free(report->refusals);
    free(report->unchecked);
    free(report->losses);
    free(report->inspected);
    free(report->jobs);
    for (size_t i = 0; i < report->process_count; i++)
        free(report->processes[i].further);
    free(report->processes);
    *report = (struct report){0};
}
