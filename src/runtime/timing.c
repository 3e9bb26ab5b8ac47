#include "runtime/timing.h"

#include "model/timing.h"

_Static_assert((int)ARRIVAL_COUNTERS == (int)TIMING_COUNTERS, "one structure serves both lines");

/* A `calls` or an `arrivals` line. */
struct timing {
    struct timing *next;
    enum operation operation;
    bool of_arrivals;
    uint32_t generation;
    position counters;
    uint64_t sums[TIMING_COUNTERS];
    _Atomic uint64_t around; /* see timing_add_around */
};

_Atomic uint64_t time_taken;
struct timing *_Atomic latest_timing;

static enum work work_of(const struct call *call)
{
    if (call_is(call, DOES_CLOSE | DOES_FLUSH))
        return WORK_CLOSE;
    return call_is(call, DOES_TRANSFER) && !call_is(call, ON_ATTRIBUTE) ? WORK_DATA : WORK_METADATA;
}

/* A close goes by what it closes, also when a last reference or HDF5's shutdown caused it. */
const char *function_of(const struct call *call)
{
    const char *api = call_api(call);

    return call_is(call, DOES_CLOSE) && !strstr(api, "close") ? operations[call->operation].api
                                                              : api;
}

COLD static void record_timing(struct timing *timing, const struct call *call)
{
    if (is_inherited(timing->generation))
        memset(timing->sums, 0, sizeof timing->sums);
    timing->counters = 0;
    if (!needs_recording(&timing->generation))
        return;
    uint32_t site = site_recorded(call->site);
    struct text *line = record_line(timing->of_arrivals ? "arrivals" : "calls");
    line_number(line, "site", site);
    line_string(line, "function", function_of(call));
    line_string(line, "work", work_names[work_of(call)]);
    line_number(line, "query", !string_starts(operations[call->operation].api, "H5"));
    timing->counters = record_commit(line_counters(line, "sums", timing->sums, TIMING_COUNTERS));
}

static struct timing *timing_of(const struct call *call, bool of_arrivals)
{
    struct timing **link = &call->site->timings;

    while (*link && ((*link)->operation != call->operation || (*link)->of_arrivals != of_arrivals))
        link = &(*link)->next;
    if (RARELY(!*link)) {
        if (!(*link = calloc(1, sizeof **link))) {
            out_of_memory();
            return NULL;
        }
        (*link)->operation = call->operation;
        (*link)->of_arrivals = of_arrivals;
    }
    if (RARELY((*link)->generation != record_generation))
        record_timing(*link, call);
    return *link;
}

static void add(struct timing *timing, unsigned counter, uint64_t amount)
{
    record_count(timing->counters, counter, timing->sums[counter] += amount);
}

void timing_add(const struct call *call)
{
    struct timing *timing = timing_of(call, false);

    if (!timing)
        return;
    /* Around a first call or a failure, most of the time is h5san's. */
    atomic_store_explicit(&latest_timing,
                          timing->sums[TIMING_CALLS] && !call->failed ? timing : NULL,
                          memory_order_release);
    record_recount(timing->counters, TIMING_CALLS, &timing->sums[TIMING_CALLS],
                   timing->sums[TIMING_CALLS] + 1);
    add(timing, TIMING_NANOSECONDS,
        call->own_nanoseconds + atomic_load_explicit(&timing->around, memory_order_relaxed));
    atomic_store_explicit(&timing->around, 0, memory_order_relaxed);
    if (RARELY(call->failed))
        add(timing, TIMING_FAILED, 1);
    record_tick(call->started + call->nanoseconds);
}

void timing_add_around(uint64_t since)
{
    struct timing *timing = atomic_load_explicit(&latest_timing, memory_order_acquire);
    int64_t around = since ? (int64_t)(clock_untaken() - since) : 0;

    atomic_store_explicit(&latest_timing, NULL, memory_order_relaxed);
    if (timing && around > 0)
        atomic_store_explicit(&timing->around, (uint64_t)around, memory_order_relaxed);
}

STRAIGHT void timing_add_arrival(const struct call *call)
{
    static uint64_t wall_less_steady;
    const struct handle *handle = call->opened ? call->opened : call->handle;
    size_t ranks = handle ? handle->file->rank_count : 0;
    struct timing *timing =
        ranks > 1 && ranks == record_statuses[STATUS_SIZE] ? timing_of(call, true) : NULL;

    if (!timing)
        return;
    if (!wall_less_steady)
        wall_less_steady = clock_wall() - clock_steady();
    add(timing, ARRIVAL_CALLS, 1);
    add(timing, ARRIVAL_NANOSECONDS, call->own_nanoseconds);
    add(timing, ARRIVAL_STARTS, call->started + wall_less_steady);
}
