/* What a rank's journal of collective calls and its reader agree on. checks/parallel/journal.c
 * writes it, checks/parallel/report/history.c reads it, and docs/limits.md says what it keeps and
 * what it gives up. */
#ifndef H5SAN_CHECKS_PARALLEL_JOURNAL_FORMAT_H
#define H5SAN_CHECKS_PARALLEL_JOURNAL_FORMAT_H

#include "base/table.h"
#include "model/first_values.h"

/* The counters of a `stream` line: one file's calls on one group of ranks. */
enum {
    STREAM_COUNT,
    STREAM_CHAIN,   /* a hash of all signatures in order */
    STREAM_LAST,    /* the latest signature */
    STREAM_STEPS,   /* how many `step` lines it has */
    STREAM_HORIZON, /* steps tell every call before this one; 0 while they tell all */
    STREAM_COUNTERS
};

/* What sort of call a `step` or `recent` line stands for. Records hold these numbers. */
enum call_role {
    ROLE_NOT_RECORDED,
    ROLE_OTHER,
    ROLE_CLOSE, /* the close that closes the file, whichever object's it is */
    ROLE_ATTRIBUTE_WRITE,
    ROLE_TRANSFER,
    ROLE_OPEN, /* of a file, which is then the call's object */
    ROLE_COMMUNICATOR_COPY,
    ROLE_METADATA_READ,
    ROLE_ALLOCATING_OPEN,
    ROLE_COUNT
};

/* Appends " (value 1, 2)" to the words of an attribute's write. Either form may be NULL. */
static inline void step_add_value(struct text *out, const char *words, const uint64_t *values)
{
    if (!words && (!values || first_values_length(values) == VALUES_FIRST))
        return;
    text_add(out, " (value ");
    if (words)
        text_add(out, words);
    else
        first_values_format(out, values);
    text_add(out, ")");
}

/* The `ordinal` of the stream that holds a group's calls on its communicators, and not on a file.
 */
#define COMMUNICATOR_ORDINAL UINT32_MAX

/* The `step` of a `step_again` line, which is otherwise like the `step` line at an earlier index.
 */
enum {
    AGAIN_STREAM,
    AGAIN_MODEL,
    AGAIN_SIGNATURE,
    /* From here on they are left out for the call right after the latest step, if that step's
     * signature was expected again. */
    AGAIN_INDEX,
    AGAIN_EXPECTED,
    AGAIN_PREVIOUS,
    AGAIN_NUMBERS
};

/* The counters of a `copy` line. */
enum {
    COPY_DIGEST,
    COPY_IN_PARTS,
    COPY_COUNTERS
};

/* The counters of a `recent` line, one of a ring that follows the calls past the horizon. */
enum {
    RECENT_STREAM,
    RECENT_INDEX,
    RECENT_CHAIN, /* before this call */
    RECENT_SIGNATURE,
    RECENT_SITE,
    RECENT_COUNTERS
};

enum {
    RECENT_CALLS = 64,
    MOST_BLOCKS = 64
};

/* Sums of the signatures in a block of calls past the horizon. If two ranks' blocks differ in one
 * call, then the second and third sums differ by that call's index_weight and kind times the
 * difference of the first. */
enum {
    SUM_PLAIN,
    SUM_BY_INDEX,
    SUM_BY_KIND,
    BLOCK_SUMS
};

/* With the index itself as the weight, a loop that is out of step would add up to the likeness of
 * one changed call in its middle. */
static inline uint64_t index_weight(uint64_t index)
{
    return hash_mix(0, index);
}

/* Joins each two blocks into one, which frees the second half. */
static inline void blocks_halve(uint64_t *sums, unsigned blocks)
{
    for (unsigned i = 0; i < blocks * BLOCK_SUMS; i++) {
        unsigned from = i / BLOCK_SUMS * 2 * BLOCK_SUMS + i % BLOCK_SUMS;
        sums[i] = i < blocks / 2 * BLOCK_SUMS ? sums[from] + sums[from + BLOCK_SUMS] : 0;
    }
}

/* A `wrote` line gives start, stride, count and block for each dimension. */
enum {
    BOX_START,
    BOX_STRIDE,
    BOX_COUNT,
    BOX_BLOCK,
    BOX_NUMBERS
};

/* A side is those four numbers for one dimension. */
static inline uint64_t side_length(const uint64_t *side)
{
    return side[BOX_COUNT] * side[BOX_BLOCK];
}

static inline uint64_t side_coordinate(const uint64_t *side, uint64_t index)
{
    if (side[BOX_COUNT] == 1)
        return side[BOX_START] + index;
    return side[BOX_START] + index / side[BOX_BLOCK] * side[BOX_STRIDE] + index % side[BOX_BLOCK];
}

/* A layer is a box's elements with one coordinate. The line has digests of this many layers from
 * each end of each side. */
enum {
    OUTER_LAYERS = 6
};

static inline unsigned side_layers(const uint64_t *side)
{
    return (unsigned)smaller(side_length(side), (uint64_t)2 * OUTER_LAYERS);
}

static inline uint64_t side_layer_index(const uint64_t *side, unsigned layer)
{
    return layer < OUTER_LAYERS ? layer : side_length(side) - side_layers(side) + layer;
}

/* The bits of a `wrote_alone` line's `order`; see checks/parallel/independent_writes.c. */
enum {
    ORDER_INDEPENDENT = 1,
    ORDER_MAY_FOLLOW = 2, /* its rank communicated before it */
    ORDER_MAY_LEAD = 4    /* and after it */
};

#endif
