/* Sentences that several checks on selections need. */
#ifndef H5SAN_CHECKS_BOUNDS_SELECTION_NOTES_H
#define H5SAN_CHECKS_BOUNDS_SELECTION_NOTES_H

#include "hdf5/selection.h"
#include "runtime/call_findings.h"

/* Adds the note that HDF5 fails the call itself, and what its message does not mean. */
void note_hdf5_fails(struct finding *finding, const struct transfer *transfer);

/* Notes on each dimension in which `selection` leaves `limit`, which `whose` names, and on how the
 * numbers came about. */
void note_outside(struct finding *finding, const struct selection *selection,
                  const struct space *limit, const char *whose);

#endif
