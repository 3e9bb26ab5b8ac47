/* Makes a collective call into a step of a journal: the hashes that ranks compare, and its words.
 * Those last until the next step is made. The caller holds h5san's lock, and adds the function and
 * the site. */
#ifndef H5SAN_CHECKS_PARALLEL_STEPS_H
#define H5SAN_CHECKS_PARALLEL_STEPS_H

#include "checks/parallel/journal.h"
#include "runtime/call.h"

/* `path` is the file's, resolved. */
struct step step_of_open(struct call *call, const char *path);
struct step step_of_close(const struct call *call);
struct step step_of_flush(void);
struct step step_of_change(struct call *call);
struct step step_of_allocating_open(struct call *call, haddr_t address);
struct step step_of_region(struct call *call, struct space *region);
struct step step_of_communicator_copy(const struct call *call, const char *api);

/* Only the names of what the call changes, and its `kind`, which `by_address` also holds. */
struct step step_of_subject(struct call *call);

/* `within` is the call that reads the metadata, or NULL. */
struct step step_of_broadcast(const struct call *call, const struct call *within);

/* `datasets` is a hash of which ones it moves. */
struct step step_of_transfer(const struct call *call, uint64_t datasets, size_t count);

#endif
