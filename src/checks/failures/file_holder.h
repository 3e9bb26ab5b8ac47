/* Who has a file open. */
#ifndef H5SAN_CHECKS_FAILURES_FILE_HOLDER_H
#define H5SAN_CHECKS_FAILURES_FILE_HOLDER_H

#include "base/system.h"

struct holder {
    int pid;
    bool writes;
    struct process_facts facts;
};

/* A process on this node that has the file open or locked; another one in preference to ours. */
bool holder_find(const char *path, struct holder *holder);

#endif
