/* The compiled frames that led to a hook. The caller holds h5san's lock. */
#ifndef H5SAN_PROCESS_CALL_PATH_H
#define H5SAN_PROCESS_CALL_PATH_H

#include "base/table.h"

enum {
    LONGEST_PATH = 256,
    /* The connector's hooks come first. */
    FIRST_PUBLIC_HOOK = 64,
    FIRST_MPI_HOOK = 896,
    HOOKS = 1280
};

/* A list of return addresses, outermost first, in which recursion is counted once. Equal lists are
 * one object, until some module is unloaded. */
struct call_path {
    const struct call_path *inner;
    const char *address;
    size_t length;
    struct site *site; /* the caller's to fill in */
};

/* Each hook passes its own number below HOOKS. With `in_python`, the path ends where the
 * interpreter called compiled code. NULL if memory ran out. */
struct call_path *call_path_find(unsigned hook, bool in_python);

#endif
