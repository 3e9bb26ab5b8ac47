/* Geometry of regular hyperslabs. A box is start, stride, count and block for each dimension; a
 * side is those four for one. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_BOXES_H
#define H5SAN_CHECKS_PARALLEL_REPORT_BOXES_H

#include "base/words.h"
#include "checks/parallel/journal_format.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether it is not empty and ends below 2^63. The other functions need that. */
bool box_is_valid(unsigned ndims, const uint64_t *box);

/* Finds the first element that two boxes share. Steps come out of `budget`; when that runs out the
 * answer is false. */
bool boxes_meet(unsigned ndims, const uint64_t *a, const uint64_t *b, extent_t *element,
                uint64_t *budget);

/* The same for two sides, at or after the coordinate `from`. */
bool sides_meet(const uint64_t *a, const uint64_t *b, extent_t from, extent_t *coordinate,
                uint64_t *budget);

/* A stride that all of `count` consecutive boxes have in that dimension, with no block crossing a
 * multiple of it; else 0. */
uint64_t box_common_period(const uint64_t *boxes, size_t count, unsigned ndims, unsigned dimension);

/* The lowest and highest coordinate of a side, modulo `period` unless that is 0. */
void box_span(const uint64_t *side, uint64_t period, uint64_t *low, uint64_t *high);

#endif
