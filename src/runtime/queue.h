/* Findings kept for the Python module, which fetches them between HDF5 calls. The caller holds
 * h5san's lock. */
#ifndef H5SAN_RUNTIME_QUEUE_H
#define H5SAN_RUNTIME_QUEUE_H

#include "model/finding.h"

void queue_add(const struct finding *finding, bool is_allowed);

/* A JSON array of what was added since the last call, valid until the next; NULL if nothing was. */
const char *queue_take(void);

#endif
