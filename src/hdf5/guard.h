/* Keeps h5san's own HDF5 calls and arithmetic from showing. Nearly every public call clears the
 * error stack, a failing one runs the program's error handler, and comparing a NaN can trap.
 *
 * Code under h5san's lock need not think of this: it reaches HDF5 through h5() and ask_native(),
 * the first use of which raises the guard, and the envelope lowers it as it gives up the lock. */
#ifndef H5SAN_HDF5_GUARD_H
#define H5SAN_HDF5_GUARD_H

#include "hdf5/binding.h"

#include <fenv.h>

/* The public functions: h5()->Sclose(space). */
const struct hdf5 *h5(void);

/* The native connector, for h5san's own questions. */
const H5VL_class_t *ask_native(void);

/* Before floating-point arithmetic on the program's values. The two above include it. */
void guard_floats(void);

/* Returns the id, and closes it when the guard is lowered. */
hid_t guard_lend(hid_t id);

/* The error stack that the program's call has left; may be negative if it is empty. Neither this
 * nor the next raises the guard, which costs as much as a failed call. */
hid_t guard_error_stack(void);

/* Whether HDF5 prints this thread's failures itself. */
bool guard_hdf5_prints(void);

void guard_lower(void);

/* The same protection for code that does not hold h5san's lock. These nest. */
struct guard {
    hid_t stack;
    unsigned is_version_2;
    H5E_auto2_t handler;
    herr_t (*old_handler)(void *);
    void *handler_data;
};

ASIDE void guard_enter(struct guard *guard);
ASIDE void guard_leave(const struct guard *guard);

/* Enters without silencing the handler. */
void guard_take_stack(struct guard *guard);

/* Puts h5san's reason for refusing a call on the error stack. Not under the guard. */
void error_push_refusal(const char *reason);

/* Runs `function` with HDF5's lock held, inside an API context of its own. HDF5 stores a transfer's
 * mode and causes in the transfer list only when a context ends, so this is how a hook can see
 * them. Clears the error stack first, and keeps what `function` leaves there. False, without
 * running it, if that cannot be set up. */
ASIDE bool context_run(void (*function)(void *), void *argument);

/* HDF5 is shutting down, and takes the list behind context_run with it. */
void context_forget(void);

#endif
