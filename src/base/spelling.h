/* Finds the name that someone probably meant. */
#ifndef H5SAN_BASE_SPELLING_H
#define H5SAN_BASE_SPELLING_H

#include <stdbool.h>

/* Edits between two names, ignoring case; a swap of neighbours is one. Long names are compared by
 * their first 64 bytes. */
unsigned spelling_distance(const char *a, const char *b);

/* Whether `candidate` is close enough to `wanted` to be a slip. */
bool spelling_is_near(const char *wanted, const char *candidate);

#endif
