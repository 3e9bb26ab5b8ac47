/* The Python frames that this thread is running.
 *
 * h5py releases the GIL around transfers, and taking it while HDF5's lock is held could deadlock.
 * But a thread's own frames stand still while it is in C, so they are read directly. That needs a
 * few offsets for each CPython release, 3.9 to 3.15, free-threaded or not. Nothing is linked. The
 * caller holds h5san's lock. */
#ifndef H5SAN_PROCESS_PYTHON_H
#define H5SAN_PROCESS_PYTHON_H

#include "process/module.h"

enum {
    MOST_PYTHON_FRAMES = 200
};

bool python_is_present(void);

/* The version of an interpreter whose frames cannot be read, as in sys.version; or NULL. */
const char *python_unknown_version(void);

/* Whether this thread runs Python, and no other does. */
bool python_has_one_thread(void);

/* Whether the module is the interpreter. */
bool python_is_in(const struct module *module);

/* One instruction of one function. */
struct python_place {
    const char *code;
    int offset;
    bool is_passed_over; /* it lies in h5py or the like, and so is no call site */
    uint64_t key;        /* equal for the same place; functions come and go, so it is no address */
};

struct python_stack {
    uint64_t key;
    size_t depth;
    struct python_place places[MOST_PYTHON_FRAMES]; /* innermost first */
};

/* Valid until the next call. NULL if this thread is not running Python. */
const struct python_stack *python_stack(void);

/* The innermost line and the user's, as SEEN_PLACE has them; 0 if this thread is not running
 * Python. Sets `in_library` if a package other than h5py lies between it and the user's code. */
uint64_t python_failure_place(bool *in_library);

/* Sets the file, line and function. */
void python_locate(const struct python_place *place, struct location *location);

#endif
