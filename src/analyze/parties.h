/* Groups ranks of which the same can be said, and turns the groups into a finding's notes. */
#ifndef H5SAN_ANALYZE_PARTIES_H
#define H5SAN_ANALYZE_PARTIES_H

#include "analyze/report.h"

/* `parties` is a table that starts as NULL. Ranks with the same statement and `key` go together. */
void parties_add(struct entry **parties, int rank, uint64_t key, const char *statement);

/* Adds a note "ranks 0-62: statement" for up to `most` groups, the largest and then the smallest
 * first, and frees the table. */
void parties_note(struct entry **parties, struct finding *finding, size_t most);

#endif
