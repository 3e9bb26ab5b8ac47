/* Where things came from, for messages that look back. The caller holds h5san's lock. */
#ifndef H5SAN_CHECKS_LEAKS_ORIGINS_H
#define H5SAN_CHECKS_LEAKS_ORIGINS_H

#include "runtime/call.h"

/* A dataspace, datatype or list that a query such as H5Dget_space handed out. */
struct issued_id {
    hid_t id;
    H5I_type_t type;
    struct site *site;
};

void origin_note_id(hid_t id, H5I_type_t type, struct site *site);

/* Those that are still open. */
ASIDE const struct issued_id *origins_of_open_ids(size_t *count);
void origins_forget_ids(void);

/* Remembers the line of a successful creation. Only recent ones are kept. */
void origin_note_creation(const struct call *call);

/* The line that created what `call` tries to create, or NULL. */
struct site *origin_of_creation(const struct call *call);

#endif
