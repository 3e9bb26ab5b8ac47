#include "report/read.h"

#include "report/calls.h"
#include "report/check.h"
#include "report/further_records.h"
#include "report/last_notes.h"
#include "report/merge.h"
#include "report/problems.h"
#include "symbol/symbol.h"

/* A record may claim a job of any size, and the JSON report spells out every missing rank. */
enum {
    MOST_MISSING_RANKS = 1 << 20
};

/* The rules may come from any record, so they are applied once all have been read. */
static bool is_silenced(const struct report *report, const struct finding *finding)
{
    if (report->disabled >> finding->check & 1)
        return true;
    struct suppression *rule = suppressions_match(&report->suppressions, finding);
    if (rule)
        rule->hits += finding->count;
    return rule != NULL;
}

static void sort_findings(struct report *report)
{
    for (int severity = SEVERITY_ERROR; severity >= 0; severity--) {
        for (struct report_finding *item = (void *)report->findings; item;
             item = table_next(item)) {
            if ((int)item->finding->severity != severity || item->is_withdrawn ||
                is_silenced(report, item->finding))
                continue;
            if (item->notes_differ && ranks_count(&item->ranks) > 1)
                finding_note(
                    item->finding,
                    "these details are rank %d's; other ranks' differ (report --rank N shows them)",
                    item->first_rank);
            item->is_listed = true;
            item->index = report->finding_count;
            *(struct report_finding **)must(
                array_add(&report->sorted_findings, &report->finding_count, sizeof(void *))) = item;
        }
    }
}

static void doubt_size(struct report *report, const struct process *process)
{
    struct text doubt = {0};

    text_format(&doubt, "%s claims a job of %d ranks, too many to list those without a record",
                process->path, process->size);
    report_refuse(report, &doubt);
    text_free(&doubt);
}

/* Ranks of the newest launch are enough: a job seldom has more than one. */
static void find_missing_ranks(struct report *report)
{
    struct ranks present = {0};
    const struct process *doubted = NULL;
    int size = 0;

    for (size_t i = 0; i < report->process_count; i++) {
        const struct process *process = &report->processes[i];
        ranks_add(&present, process->rank);
        if ((size_t)process->size > report->process_count + MOST_MISSING_RANKS)
            doubted = process;
        else if (process->size > size)
            size = process->size;
    }
    if (doubted)
        doubt_size(report, doubted);
    for (int rank = 0; rank < size; rank++)
        if (!ranks_contain(&present, rank))
            ranks_add(&report->missing_ranks, rank);
    ranks_free(&present);
}

static void read_process(struct report *report, struct process *process)
{
    further_records_prepare(process);
    for (size_t i = 0; i <= process->further_count; i++)
        reader_merge(report, process_record(process, i), (size_t)(process - report->processes));
    further_records_fold(report, process);
}

void report_read(struct report *report)
{
    report->started = UINT64_MAX;
    for (size_t i = 0; i < report->process_count; i++) {
        report->started = smaller(report->started, report->processes[i].started);
        report->ended =
            larger(report->ended, larger(report->processes[i].seen, report->processes[i].started));
    }
    for (size_t i = 0; i < report->process_count; i++)
        read_process(report, &report->processes[i]);
    if (report->progress)
        report->progress(1, 1);
    find_missing_ranks(report);
    raise_last_notes(report);
    calls_conclude(report);
    for (const struct report_checker *const *checker = report_checkers; *checker; checker++)
        if ((*checker)->prepare)
            (*checker)->prepare(report);
    for (const struct report_checker *const *checker = report_checkers; *checker; checker++)
        if ((*checker)->check)
            (*checker)->check(report);
    sort_findings(report);
    problems_gather(report);
    symbol_release();
}
