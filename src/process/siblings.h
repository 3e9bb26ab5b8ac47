/* libh5san's state is static and is about one HDF5, so each further HDF5 in the process gets an
 * instance of the library to itself (hooks/vol/instances.h). This is all that they share. No
 * instance's lock covers it. */
#ifndef H5SAN_PROCESS_SIBLINGS_H
#define H5SAN_PROCESS_SIBLINGS_H

#include "base/heap_map.h"
#include "base/table.h"

#include <pthread.h>
#include <stdatomic.h>

struct sibling {
    _Atomic uintptr_t start; /* of its module */
    const struct instance *_Atomic instance;
    _Atomic uint64_t *_Atomic failed_lines; /* runtime/last_failures.c's */
};

extern struct siblings {
    struct sibling members[MOST_HDF5S];
    atomic_uint further;    /* how many places were taken after the first */
    _Atomic uint64_t image; /* see siblings_image */
    atomic_bool mpi_is_taken;

    _Atomic uint64_t handles, findings; /* these number them throughout the process */
    _Atomic uint64_t worked_after;      /* the number of a finding that real work has followed */
    _Atomic uint64_t unprinted;
    _Atomic uint64_t said[64];

    /* Addresses in the HDF5s that had started before HDF5_VOL_CONNECTOR was set. */
    const void *_Atomic unselected[MOST_HDF5S];

    struct entry *queue; /* runtime/queue.c's */

    /* These are taken only under an instance's lock, so no fork finds them held. */
    pthread_mutex_t queue_lock, slots_lock;
} * siblings;

/* This instance's place among the members. */
extern unsigned sibling_index;

/* Members that are still being loaded, or could not be, are all zero. */
static inline unsigned siblings_count(void)
{
    return (unsigned)smaller(siblings->further + 1, MOST_HDF5S);
}

/* The first call that a further instance gets. The one that loaded it gets it too. */
void siblings_join(struct siblings *first, unsigned index);

/* Equal for all instances, and another after an exec, which keeps the process's id. */
uint64_t siblings_image(void);

/* False if another instance has said these words. */
bool siblings_may_say(const char *words);

#endif
