#include "report/calls.h"

static struct report_call *call_at(struct reader *reader, const char *function,
                                   struct location *location)
{
    struct report_call *call = must(table_get(
        &reader->report->calls, hash_string(stack_hash(location), function), sizeof *call));

    if (!call->function) {
        call->function = report_string(reader->report, function);
        call->location = location;
        call->process = reader->process;
        call->is_query = true;
    }
    return call;
}

/* A function may ask the connector something on its way to what it is for. That takes time, but is
 * no further call. */
static void add(struct reader *reader, struct report_call *call, enum work work, bool is_query,
                const uint64_t sums[TIMING_COUNTERS])
{
    struct process *process = reader->process;
    struct call_share *share = call->share_count ? &call->shares[call->share_count - 1] : NULL;

    if (call->is_query && !is_query) {
        call->is_query = false;
        call->calls = call->failed = 0;
    }
    if (call->is_query == is_query) {
        call->work = work;
        call->calls = saturating_sum(call->calls, sums[TIMING_CALLS]);
        call->failed = saturating_sum(call->failed, sums[TIMING_FAILED]);
    }
    if (!share || share->process != process)
        share = must(array_add(&call->shares, &call->share_count, sizeof *share));
    share->process = process;
    share->nanoseconds = saturating_sum(share->nanoseconds, sums[TIMING_NANOSECONDS]);
    call->nanoseconds = saturating_sum(call->nanoseconds, sums[TIMING_NANOSECONDS]);
    process->hdf5_nanoseconds = saturating_sum(process->hdf5_nanoseconds, sums[TIMING_NANOSECONDS]);
    ranks_add(&call->ranks, process->rank);
}

bool merge_calls(struct reader *reader, const struct fields *fields)
{
    const char *function = field_string(fields, "function");
    size_t work = field_choice(fields, "work", work_names, WORK_COUNT);
    uint64_t sums[TIMING_COUNTERS];

    if (!function)
        return false;
    field_numbers(fields, "sums", sums, LENGTH(sums));
    reader->process->times_all_calls = true;
    if (sums[TIMING_CALLS] && filter_admits_rank(&reader->report->filter, reader->process->rank))
        add(reader, call_at(reader, function, reader_look_up(reader, fields, "site")->location),
            work < WORK_COUNT ? work : WORK_METADATA, field_number(fields, "query"), sums);
    return true;
}

void calls_add_transfers(struct reader *reader, const struct definition *site,
                         enum direction direction, bool are_collective, const uint64_t *sums)
{
    const char *usual = direction == DIRECTION_READ ? "H5Dread" : "H5Dwrite";

    if (!filter_admits_rank(&reader->report->filter, reader->process->rank))
        return;
    struct report_call *call = call_at(
        reader, site->api && string_starts(site->api, usual) ? site->api : usual, site->location);
    add(reader, call, WORK_DATA, false,
        (uint64_t[]){sums[ROW_CALLS], sums[ROW_NANOSECONDS], sums[ROW_FAILED]});
    call->bytes = saturating_sum(call->bytes, sums[ROW_BYTES]);
    if (are_collective)
        call->collective = saturating_sum(call->collective, sums[ROW_CALLS]);
}

static int costliest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(((const struct report_call *)b)->nanoseconds,
                           ((const struct report_call *)a)->nanoseconds);
}

void calls_conclude(struct report *report)
{
    table_sort(&report->calls, costliest_first);
}
