/* Finds descriptors that HDF5's opens and closes leave behind, by looking at the process's
 * descriptors around those calls. Only some cycles are watched: the first ones, and more whenever
 * the number in use has grown. What the program opens between calls is never counted. */
#ifndef H5SAN_CHECKS_LEAKS_DESCRIPTOR_WATCH_H
#define H5SAN_CHECKS_LEAKS_DESCRIPTOR_WATCH_H

#include "runtime/call.h"

/* Before a file is opened or created, and before the call that closes a watched one for good. */
ASIDE void descriptors_before_open(void);
ASIDE void descriptors_before_close(void);

/* Whether the call under way is watched. If so, descriptors_after must follow it. */
bool descriptors_are_watched(void);

/* True if the call ended a cycle that left something behind. */
ASIDE bool descriptors_after(const struct call *call);

struct survivors {
    unsigned count, cycles; /* how many, and from how many different cycles */
    double per_cycle;       /* of late; 0 if there are too few to tell */
    int example;
};

/* Those that are still open. */
struct survivors descriptors_surviving(void);

#endif
