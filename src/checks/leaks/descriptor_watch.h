/* Finds descriptors that HDF5's opens and closes leave behind, by looking at the process's
 * descriptors around those calls. Only some cycles are watched: the first ones, and more whenever
 * the number in use has grown. What the program opens between calls is never counted. */
#ifndef H5SAN_CHECKS_LEAKS_DESCRIPTOR_WATCH_H
#define H5SAN_CHECKS_LEAKS_DESCRIPTOR_WATCH_H

#include "runtime/call.h"

/* For a file's open or create, and for any close. A closing call's handle is already detached. */
ASIDE void descriptors_before(const struct call *call);

/* True if the call ended a watched cycle that left something behind. */
bool descriptors_after(const struct call *call);

struct survivors {
    unsigned count, cycles; /* how many, and from how many different cycles */
    double per_cycle;       /* of late; 0 if there are too few to tell */
    int example;
};

/* Those that are still open. */
struct survivors descriptors_surviving(void);

#endif
