/* What the Python module asks of the connector, and what it is told in return. Both use this one
 * structure in place; python/h5san/_listener.py mirrors it. The caller holds h5san's lock. */
#ifndef H5SAN_RUNTIME_LISTENER_H
#define H5SAN_RUNTIME_LISTENER_H

#include "model/finding.h"

#include <pthread.h>

enum {
    LISTENER_TEXT_SIZE = 4096
};

struct listener {
    /* From the connector. */
    _Atomic uint64_t explanations; /* how many are on offer, in all threads */
    char record[LISTENER_TEXT_SIZE], job[LISTENER_TEXT_SIZE];

    /* From the module. */
    char allowed[LISTENER_TEXT_SIZE]; /* checks whose findings go to the queue and nowhere else */
    bool queues;                      /* it takes the findings of runtime/queue.h */
    bool shows;                       /* and shows the errors and warnings itself */
    bool explains;                    /* it attaches explanations to exceptions */
    bool judges;       /* the exit status will be a verdict on tests, and no failed call's doing */
    bool drops_record; /* it is about to remove the record */

    pthread_key_t latest; /* each thread's explanation */
};

/* Never NULL. */
extern struct listener *listener;

/* The structure that this copy of h5san hands to the module. */
struct listener *listener_own(void);

/* Makes `shared` the listener, or takes note that it has changed. */
void listener_set(struct listener *shared);

/* Tells it where the record is. */
void listener_tell_record(void);

bool listener_allows(const struct finding *finding);

/* Keeps the finding as the reason why this thread's Python instruction is about to raise. */
void listener_offer(const struct finding *finding);

/* What this thread was offered no longer explains anything. */
void listener_withdraw(void);

/* The text on offer to this thread, once, if it is about that instruction of that code object;
 * otherwise NULL. It lasts until the thread's next HDF5 call. Needs no lock. */
const char *listener_explanation(const void *code, int offset);

#endif
