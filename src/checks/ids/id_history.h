/* What is known of each id: all that are open, and of each kind the latest that were closed. Some
 * calls bypass h5san, so only HDF5 can say whether an id is valid. The caller holds h5san's lock.
 */
#ifndef H5SAN_CHECKS_IDS_ID_HISTORY_H
#define H5SAN_CHECKS_IDS_ID_HISTORY_H

#include "runtime/objects.h"
#include "runtime/shutdown_cause.h"

struct id_story {
    hid_t id;
    struct site *made, *closed; /* either may be NULL */
    /* HDF5 numbers its ids anew after a shutdown. This one closed an id of the same number. */
    struct site *earlier_shutdown;
    uint32_t references, most_references;
    uint32_t shutdowns; /* before it was made */
    enum closer closer;
    /* Of an object in a file, and the first two only once it is closed. */
    const struct file *file;
    struct text name, attribute;
};

/* What the id's number says that it is, whether or not it is valid. */
static inline H5I_type_t id_kind(hid_t id)
{
    return id > 0 ? (H5I_type_t)(id >> 56) : H5I_BADID;
}

/* A story lasts until the next one is begun or ended. These return NULL if there is none. */
struct id_story *history_find(hid_t id);
struct id_story *history_begin(hid_t id, struct site *made);

/* The same as history_find, but not one from before a shutdown. */
struct id_story *history_find_current(hid_t id);

void history_end(struct id_story *story, enum closer closer, struct site *closed);

/* Whether more ids of that kind are open than ever, or were a moment ago. */
bool history_is_growing(H5I_type_t kind);

/* Now and then drops the ids whose closes were not seen. Needs HDF5's lock. */
void history_prune(void);

/* Ends every story. */
void history_shut_down(enum closer closer, struct site *site);

#endif
