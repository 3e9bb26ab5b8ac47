/* A set of files' or objects' names, told as a pattern and a count. A zeroed struct is empty. */
#ifndef H5SAN_REPORT_NAMES_H
#define H5SAN_REPORT_NAMES_H

#include "base/pool.h"
#include "base/table.h"

enum {
    NAMES_LISTED = 3
};

struct names {
    char *pattern; /* a star stands where they differ; NULL if there is no name */
    size_t count;
    const char *first[NAMES_LISTED];
    struct pool seen;
};

/* Borrows `name`, and ignores NULL. */
void names_add(struct names *names, const char *name);
void names_free(struct names *names);

#endif
