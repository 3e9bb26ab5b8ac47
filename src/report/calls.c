#include "report/calls.h"

#include "base/clock.h"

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

static struct call_share *share_of(struct report_call *call, const struct process *process)
{
    if (!call->share_count || call->shares[call->share_count - 1].process != process)
        must(array_add(&call->shares, &call->share_count, sizeof *call->shares));
    call->shares[call->share_count - 1].process = process;
    return &call->shares[call->share_count - 1];
}

/* A function may ask the connector something on its way to what it is for. That takes time, but is
 * no further call. */
static void add(struct reader *reader, struct report_call *call, enum work work, bool is_query,
                const uint64_t sums[TIMING_COUNTERS])
{
    struct process *process = reader->process;
    struct call_share *share = share_of(call, process);

    if (call->is_query && !is_query) {
        call->is_query = false;
        call->calls = call->failed = 0;
    }
    if (call->is_query == is_query) {
        call->work = work;
        call->calls = saturating_sum(call->calls, sums[TIMING_CALLS]);
        call->failed = saturating_sum(call->failed, sums[TIMING_FAILED]);
    }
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
    if (sums[TIMING_CALLS] && filter_admits_rank(&reader->report->filter, reader->process->rank))
        add(reader, call_at(reader, function, reader_look_up(reader, fields, "site")->location),
            work < WORK_COUNT ? work : WORK_METADATA, field_number(fields, "query"), sums);
    return true;
}

bool merge_arrivals(struct reader *reader, const struct fields *fields)
{
    const struct location *location = reader_look_up(reader, fields, "site")->location;
    struct report_call *call = table_find(
        reader->report->calls, hash_string(stack_hash(location), field_string(fields, "function")));
    uint64_t sums[ARRIVAL_COUNTERS];

    if (!call || !filter_admits_rank(&reader->report->filter, reader->process->rank))
        return true;
    field_numbers(fields, "sums", sums, LENGTH(sums));
    for (size_t i = 0; i < LENGTH(sums); i++)
        share_of(call, reader->process)->arrivals[i] += sums[i];
    return true;
}

void calls_add_transfers(struct reader *reader, const struct definition *site,
                         enum direction direction, bool is_further, bool are_collective,
                         const uint64_t *sums)
{
    uint64_t calls = is_further ? 0 : sums[ROW_CALLS], failed = is_further ? 0 : sums[ROW_FAILED];
    const char *usual = direction == DIRECTION_READ ? "H5Dread" : "H5Dwrite";

    if (!filter_admits_rank(&reader->report->filter, reader->process->rank))
        return;
    struct report_call *call = call_at(
        reader, site->api && string_starts(site->api, usual) ? site->api : usual, site->location);
    add(reader, call, WORK_DATA, false, (uint64_t[]){calls, sums[ROW_NANOSECONDS], failed});
    call->bytes = saturating_sum(call->bytes, sums[ROW_BYTES]);
    if (are_collective)
        call->collective = saturating_sum(call->collective, calls);
}

static int costliest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(((const struct report_call *)b)->nanoseconds,
                           ((const struct report_call *)a)->nanoseconds);
}

/* Of one launch's ranks. A rank has waited as far as it both came before the latest and stayed
 * longer than the quickest: the first alone may be a clock that is off, and the second more I/O. */
static uint64_t waiting_among(const struct call_share *shares, size_t count)
{
    const uint64_t *latest = shares[0].arrivals;
    uint64_t quickest = UINT64_MAX, waiting = 0;

    for (size_t i = 0; i < count; i++) {
        const uint64_t *own = shares[i].arrivals;
        if (own[ARRIVAL_CALLS] != latest[ARRIVAL_CALLS])
            return 0;
        if ((int64_t)(own[ARRIVAL_STARTS] - latest[ARRIVAL_STARTS]) > 0)
            latest = own;
        quickest = smaller(quickest, own[ARRIVAL_NANOSECONDS]);
    }
    for (size_t i = 0; i < count; i++)
        waiting += smaller(latest[ARRIVAL_STARTS] - shares[i].arrivals[ARRIVAL_STARTS],
                           shares[i].arrivals[ARRIVAL_NANOSECONDS] - quickest);
    return waiting;
}

static void find_waiting(struct report_call *call)
{
    for (size_t first = 0, end = 0; first < call->share_count; first = end) {
        while (end < call->share_count &&
               call->shares[end].process->launch == call->shares[first].process->launch)
            end++;
        call->waiting += waiting_among(call->shares + first, end - first);
    }
    call->waiting = smaller(call->waiting, call->nanoseconds);
}

struct time_spent time_spent(const struct report *report)
{
    struct time_spent spent = {0};
    bool is_known = true;

    for (size_t i = 0; i < report->process_count; i++) {
        const struct process *process = &report->processes[i];
        if (!filter_admits_rank(&report->filter, process->rank) || !process->hdf5_nanoseconds)
            continue;
        is_known &= process->times_all_calls;
        spent.processes++;
        spent.run = saturating_sum(spent.run, process_nanoseconds(process));
        spent.hdf5 = saturating_sum(spent.hdf5, process->hdf5_nanoseconds);
        if (!spent.slowest || process->hdf5_nanoseconds > spent.slowest->hdf5_nanoseconds)
            spent.slowest = process;
    }
    for (const struct report_call *call = (void *)report->calls; call; call = table_next(call)) {
        spent.work[call->work] += call->nanoseconds - call->waiting;
        spent.waiting += call->waiting;
    }
    spent.slowest = is_known ? spent.slowest : NULL;
    return spent;
}

uint64_t time_left_out_of_rates(const struct report *report)
{
    uint64_t closing = time_spent(report).work[WORK_CLOSE], counted = 0;

    if (report->filter.file || report->filter.dataset)
        return 0;
    for (const struct report_row *row = report->rows; row; row = row->next) {
        closing -= smaller(row->deferred, closing);
        counted += row->direction == DIRECTION_WRITE ? row->nanoseconds + row->deferred : 0;
    }
    return counted && distorts_rate(closing, counted) ? closing : 0;
}

const struct call_share *slowest_share(const struct report_call *call)
{
    const struct call_share *slowest = call->shares;

    for (size_t i = 1; i < call->share_count; i++)
        if (call->shares[i].nanoseconds > slowest->nanoseconds)
            slowest = &call->shares[i];
    return slowest;
}

bool distorts_rate(uint64_t more, uint64_t nanoseconds)
{
    return more >= MILLISECOND && more > nanoseconds / 10;
}

void calls_conclude(struct report *report)
{
    for (struct report_call *call = (void *)report->calls; call; call = table_next(call))
        find_waiting(call);
    table_sort(&report->calls, costliest_first);
}
