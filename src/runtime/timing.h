/* The time of calls, summed for each site and operation. Transfers are summed in the ledger. */
#ifndef H5SAN_RUNTIME_TIMING_H
#define H5SAN_RUNTIME_TIMING_H

#include "base/clock.h"
#include "runtime/call.h"

#include <stdatomic.h>

/* The nanoseconds that belong to some call or callback already, so that a call around it leaves
 * them out. HDF5 runs one call at a time, so one sum serves all threads. */
extern _Atomic uint64_t time_taken;

/* These two go right around what is forwarded, and need no lock. */
static inline void timing_start(struct call *call)
{
    call->taken_before = atomic_load_explicit(&time_taken, memory_order_relaxed);
    call->started = clock_steady();
}

static inline void timing_stop(struct call *call)
{
    call->nanoseconds = clock_steady() - call->started;
    uint64_t within = atomic_load_explicit(&time_taken, memory_order_relaxed) - call->taken_before;
    call->own_nanoseconds = call->nanoseconds - smaller(within, call->nanoseconds);
    atomic_store_explicit(&time_taken, call->taken_before + call->nanoseconds,
                          memory_order_relaxed);
}

/* The function that a call's time goes to. */
const char *function_of(const struct call *call);

/* A public function also spends time around the connector's call, which only its wrapper sees. The
 * wrapper clears this beforehand, and afterwards finds here what to charge that time to. */
extern struct timing *_Atomic latest_timing;

/* A clock that stands still during what is timed already. */
static inline uint64_t clock_untaken(void)
{
    return clock_steady() - atomic_load_explicit(&time_taken, memory_order_relaxed);
}

/* Charges the time since clock_untaken read `since`, unless that is 0. It needs no lock, and so
 * reaches the record only with the next such call. */
void timing_add_around(uint64_t since);

/* For these the caller holds h5san's lock. */
void timing_add(const struct call *call);

/* Notes when a call began that all ranks make. Does nothing unless they all share its file. */
ASIDE void timing_add_arrival(const struct call *call);

#endif
