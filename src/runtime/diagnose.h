/* Decides which checks run when, for everything but the selections and values of transfers. */
#ifndef H5SAN_RUNTIME_DIAGNOSE_H
#define H5SAN_RUNTIME_DIAGNOSE_H

#include "runtime/call.h"

void diagnose_before(struct call *call);

/* After any call but a transfer, whether or not it failed. */
void diagnose_after(struct call *call);

/* Names the cause of a failed call. `transfer` is NULL for a call that is none. */
COLD void diagnose_failure(struct call *call, const struct transfer *transfer);

/* HDF5 is about to close what the program left open. */
void diagnose_shutdown(void);

#endif
