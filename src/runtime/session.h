/* h5san's life in a process: its start, the lock, forks, HDF5's shutdown and the exit. */
#ifndef H5SAN_RUNTIME_SESSION_H
#define H5SAN_RUNTIME_SESSION_H

#include "runtime/objects.h"

/* Takes h5san's lock. False, without it, if this thread already has it: the hook was then reached
 * through one of our own HDF5 calls, and only forwards. HDF5's lock comes first. */
bool session_enter(void);

/* Lowers the guard of hdf5/guard.h, and releases the lock. */
void session_leave(void);

/* Whether some of the program's public calls pass through the wrappers. */
extern bool is_intercepting;

/* Says once that some cannot. */
COLD void session_say_unintercepted(int error);

/* Says once what is not checked through HDF5's public interface, if that is all there is. */
COLD void session_name_limits(void);

/* Starts what is not yet running: in a new process, after a fork, after H5close. Needs the lock.
 * A routine call is one that opens and creates nothing. */
void session_start(bool is_routine);

/* Applies a connector string, which may be NULL. Returns what files opened with it get; the
 * result lasts for ever. Needs the lock. */
const struct file_options *session_configure(const char *string);

/* Whether HDF5_VOL_CONNECTOR names h5san, alone or beneath another connector, and did so when the
 * host started. */
bool session_is_selected(void);

/* The same for the HDF5 that `address` lies in. */
bool is_selected_in(const void *address);

/* Whether HDF5 is shutting down, and closing what the program left open. */
bool session_is_closing(void);

/* The same, but false once HDF5 has let go of the connector. */
bool session_is_shutting_down(void);

/* Whether MPI has started. Asks it if need be, but not HDF5. Needs the lock. */
bool session_knows_rank(void);

/* The rank in MPI_COMM_WORLD, once that is so or a file is shared. */
int session_rank(void);

/* HDF5 has registered the connector, or dropped it. */
void session_attach(void);
void session_detach(void);

#endif
