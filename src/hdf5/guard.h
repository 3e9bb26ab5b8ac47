/* Keeps h5san's own HDF5 calls from showing: nearly every public call clears the error stack, and
 * a failing one runs the program's error handler. A guard also holds the floating-point flags and
 * traps. Guards nest. */
#ifndef H5SAN_HDF5_GUARD_H
#define H5SAN_HDF5_GUARD_H

#include "hdf5/binding.h"

#include <fenv.h>

struct guard {
    hid_t stack;
    unsigned is_version_2;
    H5E_auto2_t handler;
    herr_t (*old_handler)(void *);
    void *handler_data;
    fenv_t floats;
};

ASIDE void guard_enter(struct guard *guard);
ASIDE void guard_leave(const struct guard *guard);

/* Whether HDF5 prints this thread's failures itself. Not for use inside another guard. */
bool guard_hdf5_prints(const struct guard *guard);

/* Puts h5san's reason for refusing a call on the error stack. */
void error_push_refusal(const char *reason);

/* Runs `function` with HDF5's lock held, inside an API context of its own. HDF5 stores a transfer's
 * mode and causes in the transfer list only when a context ends, so this is how a hook can see
 * them. Clears the error stack first, and keeps what `function` leaves there. False, without
 * running it, if that cannot be set up. */
ASIDE bool context_run(void (*function)(void *), void *argument);

/* HDF5 is shutting down, and takes the list behind context_run with it. */
void context_forget(void);

#endif
