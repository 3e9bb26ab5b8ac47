/* Cuts a strip of numbers that have lanes into blocks for the kernels. Numbers that lie side by
 * side in the machine's byte order are read in place. Others are copied, so a block lasts only
 * until the next is made. */
#ifndef H5SAN_CHECKS_CONVERSION_BLOCKS_H
#define H5SAN_CHECKS_CONVERSION_BLOCKS_H

#include "checks/conversion/strips.h"

/* The kernels in use. The first block chooses the best, unless a test has set this. */
extern const struct kernels *block_kernels;

struct block {
    struct lanes lanes;  /* zeros fill the last vector */
    size_t start, count; /* among the strip's numbers */
    size_t size;
    const struct sized_kernels *kernels;
};

/* Moves on to the next block, or from a zeroed one to the first. False at the end. */
bool block_next(struct block *block, const struct strip *strip, const struct number_type *from);

/* How many numbers lie in those windows, which do not overlap. */
size_t block_count(const struct block *block, const struct window *windows, size_t window_count);

/* The index in the strip of the first number that `counts`. The block must have one. */
size_t block_find(const struct block *block, bool (*counts)(const struct block *, const void *),
                  const void *context);
size_t block_find_within(const struct block *block, const struct window *windows,
                         size_t window_count);

#endif
