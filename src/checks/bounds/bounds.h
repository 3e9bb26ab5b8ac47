/* The checks that run inside the program. A check reads state and states facts: it does not print,
 * lock or touch the error stack. Those marked "guarded" call HDF5, so the hook holds a guard. */
#ifndef H5SAN_CHECKS_BOUNDS_BOUNDS_H
#define H5SAN_CHECKS_BOUNDS_BOUNDS_H

#include "hdf5/selection.h"
#include "runtime/call.h"
#include "runtime/sink.h"

#include <inttypes.h>

/* What becomes of a transfer. A later one outranks an earlier one. */
enum verdict {
    VERDICT_FORWARD,
    VERDICT_REFUSE,    /* HDF5 would carry it out, and do harm */
    VERDICT_HDF5_FAILS /* HDF5 fails it by itself, before its first MPI call */
};

/* True when outlines alone show that the three checks after it have nothing to say. */
bool selections_are_plainly_right(struct transfer *transfer);

/* Guarded. `file` is the transfer's file selection. */
enum verdict check_file_extent(const struct transfer *transfer, const struct selection *file,
                               struct findings *out);
enum verdict check_dataspace_shape(const struct transfer *transfer, const struct selection *file,
                                   struct findings *out);
enum verdict check_memory_extent(const struct transfer *transfer, struct findings *out);
enum verdict check_selection_count(const struct transfer *transfer, struct findings *out);
enum verdict check_chunk_extent(const struct transfer *transfer, const extent_t *offset,
                                bool chunk_exists, struct findings *out);

/* After the transfer. The first is guarded. */
void check_collective_fallback(const struct transfer *transfer, struct findings *out);
void check_async_inline(const struct transfer *transfer, struct findings *out);

/* After a failed transfer; guarded. True if it found the cause. */
bool check_parallel_support(const struct transfer *transfer, struct findings *out);

/* For the objects whose serial numbers lie after the first mark, up to the last. */
void check_objects_left_open(uint64_t first_mark, uint64_t last_mark, struct findings *out);

/* Shared by the checks. */

/* Adds a finding about the transfer's dataset: the API call, then `what` with "<dataset> in <file>"
 * for its @. */
ASIDE struct finding *transfer_finding(struct findings *out, enum check check,
                                       const struct transfer *transfer, const char *what);

/* Adds the note that HDF5 fails the call itself, and what its message does not mean. */
void note_hdf5_fails(struct finding *finding, const struct transfer *transfer);

/* Notes on each dimension in which `selection` leaves `limit`, which `whose` names, and on how the
 * numbers came about. Guarded. */
void note_outside(struct finding *finding, const struct selection *selection,
                  const struct space *limit, const char *whose);

/* A hash of the transfer's dataset, site and `check`, for finding_repeats. */
uint64_t transfer_cause(const struct transfer *transfer, enum check check);

#endif
