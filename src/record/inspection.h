/* What `h5san inspect` shares, in memory, with the child that walks one file. Findings go through
 * the child's record; this says how far the walk has come, and outlives a crash.
 *
 * A walk is a row of numbered steps, and the step that reads a dataset has numbered pieces. After a
 * crash a new child repeats the walk in silence up to that place, and leaves out what was fatal. */
#ifndef H5SAN_RECORD_INSPECTION_H
#define H5SAN_RECORD_INSPECTION_H

#include "base/words.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    MOST_CRASHES = 16, /* for each file */
    LOST_BOXES = 8
};

struct walk_place {
    uint64_t step, piece; /* both from 1; the piece is 0 outside one */
};

/* What was read without fault, and how many things were not. */
struct walk_tally {
    uint64_t groups, datasets, attributes, bytes, faults;
};

struct piece_bounds {
    extent_t low[MAX_DIMS], high[MAX_DIMS];
};

/* The parts of the present dataset that could not be read. */
struct losses {
    uint64_t elements, pieces, unlisted;
    size_t count;
    struct piece_bounds boxes[LOST_BOXES];
};

struct inspection {
    /* From the command. */
    struct walk_place fatal[MOST_CRASHES];
    size_t crashes;

    /* From the child. */
    volatile uint64_t ticks;     /* rises while the walk gets on */
    volatile uint64_t allowance; /* further seconds that the present call may take */
    struct walk_place place;
    char action[32], object[1024];
    struct piece_bounds piece;
    unsigned ndims;
    struct walk_tally tally;
    struct losses losses;
    bool has_started, has_opened, has_finished;
};

#endif
