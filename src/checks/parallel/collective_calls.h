/* Picks out the calls that are collective on a shared file, and enters them in its journal before
 * they are forwarded, since they may never return. The caller holds h5san's lock. */
#ifndef H5SAN_CHECKS_PARALLEL_COLLECTIVE_CALLS_H
#define H5SAN_CHECKS_PARALLEL_COLLECTIVE_CALLS_H

#include "checks/parallel/journal.h"
#include "runtime/call.h"

/* The journal that the call has been entered in, or NULL. */
struct stream *collective_stream(const struct call *call);

/* The journal of the handle's file, or NULL if that is not shared. */
struct stream *stream_of(const struct handle *handle);

/* Whether a call has been entered and has not returned. HDF5's lock is enough for this and the
 * next. */
bool collective_is_under_way(void);

/* How many calls have been entered, in all journals. */
uint64_t collective_call_count(void);

/* How many files are shared with other ranks, or being opened so. */
size_t shared_file_count(void);

/* Appends the collective call that is under way, and gives its site and a number that no other
 * call has. 0 if there is none. */
uint64_t collective_current(struct text *out, struct site **site);

#endif
