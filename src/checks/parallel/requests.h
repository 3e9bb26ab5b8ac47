/* The nonblocking sends and receives that are in flight. The caller holds h5san's lock. */
#ifndef H5SAN_CHECKS_PARALLEL_REQUESTS_H
#define H5SAN_CHECKS_PARALLEL_REQUESTS_H

#include "checks/parallel/mpi_call.h"

struct need {
    unsigned bits; /* NEEDS_ */
    int peer;
};

void request_started(uintptr_t handle, bool is_send, struct need need);

/* From now on, some may always be in flight. */
void requests_lose_track(void);

/* MAY_SEND and MAY_RECEIVE. */
unsigned requests_in_flight(void);

/* Before a call that waits for, tests or frees requests. Returns what they need, if that is the
 * same peer for all: any one of them may be complete already. */
struct need requests_before(const struct mpi_call *call);
void requests_after(const struct mpi_call *call);

#endif
