/* Open handles, grouped by the line that opened them, for the checks that list them.
 */
#ifndef H5SAN_CHECKS_LEAKS_HANDLE_GROUPS_H
#define H5SAN_CHECKS_LEAKS_HANDLE_GROUPS_H

#include "runtime/call.h"

/* Open handles that came from one line. */
struct handle_group {
    struct entry entry;
    struct site *site;
    H5I_type_t type;
    size_t count, file_count;
    struct handle *first;
    struct text names, files;
    struct entry *files_seen;
};

/* Groups the handles that `wanted` picks, the largest group first. */
struct entry *handles_group(bool (*wanted)(struct handle *handle, void *context), void *context);

/* The group's objects, or its files if it is one of files. */
const char *handle_group_names(const struct handle_group *group);

/* Makes the finding one about the group's first handle, at the group's line. */
void handle_group_locate(const struct handle_group *group, struct finding *finding);

/* Adds a note for each of the first few groups, and frees them. */
void handle_groups_note(struct entry **groups, struct finding *finding);
void handle_groups_free(struct entry **groups);

#endif
