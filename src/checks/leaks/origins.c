#include "checks/leaks/origins.h"

static struct issued_id *issued;
static size_t issued_count, prune_at;

static struct creation {
    uint64_t key;
    struct site *site;
} creations[4096];

/* Closes of these ids bypass the connector, but an id's number is never used again. */
const struct issued_id *origins_of_open_ids(size_t *count)
{
    size_t kept = 0;

    for (size_t i = 0; i < issued_count; i++)
        if (peek_id(issued[i].id, issued[i].type))
            issued[kept++] = issued[i];
    *count = issued_count = kept;
    return issued;
}

COLD static bool make_room(void)
{
    size_t open;

    origins_of_open_ids(&open);
    struct issued_id *list = allocation_noted(realloc(issued, (2 * open + 64) * sizeof *issued));
    if (!list)
        return false;
    issued = list;
    prune_at = 2 * open + 64;
    return true;
}

void origin_note_id(hid_t id, H5I_type_t type, struct site *site)
{
    if (issued_count < prune_at || make_room())
        issued[issued_count++] = (struct issued_id){id, type, site};
}

void origins_forget_ids(void)
{
    issued_count = 0;
}

static uint64_t creation_key(const struct call *call)
{
    static struct text path;

    text_clear(&path);
    handle_join(&path, call->handle, call->at.path);
    return hash_string(hash_string(call->handle->file->file->entry.key, text_string(&path)),
                       call->attribute);
}

void origin_note_creation(const struct call *call)
{
    uint64_t key = creation_key(call);

    creations[key % LENGTH(creations)] = (struct creation){key, call->site};
}

struct site *origin_of_creation(const struct call *call)
{
    uint64_t key = creation_key(call);

    return creations[key % LENGTH(creations)].key == key ? creations[key % LENGTH(creations)].site
                                                         : NULL;
}
