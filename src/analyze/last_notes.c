#include "analyze/last_notes.h"

void keep_if_latest(struct process *process, struct report_finding *item, const uint64_t seen[4])
{
    uint64_t sequence = seen[1];
    size_t oldest = 0;

    for (size_t i = 1; i < LENGTH(process->latest); i++)
        oldest = process->latest[i].sequence < process->latest[oldest].sequence ? i : oldest;
    if (sequence > process->latest[oldest].sequence) {
        process->latest[oldest].item = item;
        process->latest[oldest].sequence = sequence;
    }
}

/* A worker's exception is raised again in its parent, so it is the parent that ends badly. */
void raise_last_notes(struct report *report)
{
    struct entry *failed = NULL;

    for (int pass = 0; pass < 2; pass++) {
        for (struct process *process = report->processes;
             process < report->processes + report->process_count; process++) {
            bool ended_badly =
                process->state & STATE_FAILED || (process_died(process) && !process->forked);
            if (ended_badly)
                must(table_get(&failed, hash_string(process->pid, process->host),
                               sizeof(struct entry)));
            ended_badly |=
                table_find(failed, hash_string(process->parent_pid, process->host)) != NULL;
            for (size_t i = 0; ended_badly && i < LENGTH(process->latest); i++)
                if (process->latest[i].item)
                    process->latest[i].item->is_loud = true;
        }
    }
    table_free(&failed, NULL);
}
