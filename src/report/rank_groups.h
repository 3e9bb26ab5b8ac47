/* Groups ranks of which the same can be said, and turns the groups into notes or a picture. */
#ifndef H5SAN_REPORT_RANK_GROUPS_H
#define H5SAN_REPORT_RANK_GROUPS_H

#include "report/report.h"

/* `groups` is a table that starts as NULL. Ranks with the same statement and `key` go together. */
void rank_groups_add(struct entry **groups, int rank, uint64_t key, const char *statement);

/* Adds a note "ranks 0-62: statement" for up to `most` groups, the largest and then the smallest
 * first, and frees the table. */
void rank_groups_note(struct entry **groups, struct finding *finding, size_t most);

/* Adds notes on where those ranks of one launch are now. */
void rank_groups_note_whereabouts(const struct report *report, const struct ranks *ranks,
                                  uint64_t launch, struct finding *finding);

/* `sides` is a table like `groups`, of ranks that made the same call and are in the same place.
 * Calls that match each other have the same `key`, wherever they were made. */
void rank_groups_add_side(struct entry **sides, const struct process *process, uint64_t key,
                          const char *call, const struct location *call_at);

/* Gives the sides to `item`, unless that is NULL, and frees the table. */
void rank_groups_draw(struct entry **sides, struct report *report, struct report_finding *item,
                      const char *shared_call);

#endif
