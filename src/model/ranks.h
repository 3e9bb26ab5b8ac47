/* A set of MPI ranks, kept as sorted runs. A zeroed struct is empty; the owner calls ranks_free. */
#ifndef H5SAN_MODEL_RANKS_H
#define H5SAN_MODEL_RANKS_H

#include "base/text.h"

enum {
    NO_RANK = -1,
    MAX_RANKS = 1 << 24
};

struct ranks {
    struct rank_run {
        int first, last;
    } * runs;
    size_t run_count;
};

/* Ignores NO_RANK. False if memory ran out. Adding in rising order is fastest. */
bool ranks_add(struct ranks *ranks, int rank);
void ranks_add_all(struct ranks *ranks, const struct ranks *others);
bool ranks_contain(const struct ranks *ranks, int rank);
size_t ranks_count(const struct ranks *ranks);

/* Appends "0-62, 70". */
void ranks_list(struct text *out, const struct ranks *ranks);

/* Reads one number below MAX_RANKS, and moves `at` past it. */
bool rank_parse(const char **at, long *rank);

/* Reads a list. False if it is not one. */
bool ranks_parse(struct ranks *ranks, const char *string);

/* Appends "rank 3" or "ranks 0-62, 70", cut short if there are many runs. */
void ranks_format(struct text *out, const struct ranks *ranks);
void ranks_free(struct ranks *ranks);

#endif
