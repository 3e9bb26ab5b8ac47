#include "checks/ids/id_history.h"

enum {
    KINDS = 128,
    RING = 1024,
    MOST_UNCONFIRMED = 100000,
    /* The id that leaks need not be the one that sets the record, but it is made near it. */
    NEAR_A_HIGH = 64
};

/* HDF5 counts each kind's ids up, so a ring holds the latest. */
static struct kind {
    struct id_story *ring;
    hid_t highest;
    size_t open, most_open, near_high;
} kinds[KINDS];

/* An id that was still open when its place in the ring was needed. */
struct elder {
    struct entry entry;
    struct id_story story;
};

static struct entry *elders;
static hid_t closed_elders[RING];
static size_t closed_count, prune_at = RING;
static uint32_t shutdowns;

static struct id_story *place_in_ring(hid_t id)
{
    struct id_story *ring = id > 0 ? kinds[id_kind(id)].ring : NULL;

    return ring ? &ring[(uint64_t)id % RING] : NULL;
}

struct id_story *history_find(hid_t id)
{
    struct id_story *story = place_in_ring(id);

    if (!story || story->id == id)
        return story;
    struct elder *elder = id > kinds[id_kind(id)].highest ? NULL : table_find(elders, (uint64_t)id);
    return elder ? &elder->story : NULL;
}

struct id_story *history_find_current(hid_t id)
{
    struct id_story *story = history_find(id);

    return story && story->shutdowns == shutdowns ? story : NULL;
}

static void drop(struct elder *elder)
{
    table_remove(&elders, elder);
    text_free(&elder->story.name);
    text_free(&elder->story.attribute);
    free(elder);
}

ASIDE static void move_aside(struct id_story *story)
{
    struct elder *elder = table_find(elders, (uint64_t)story->id);

    if (elder)
        drop(elder);
    if (table_count(elders) < prune_at + MOST_UNCONFIRMED &&
        (elder = table_add(&elders, (uint64_t)story->id, sizeof *elder))) {
        elder->story = *story;
        *story = (struct id_story){0};
    } else {
        kinds[id_kind(story->id)].open--;
    }
}

struct id_story *history_begin(hid_t id, struct site *made)
{
    if (id_kind(id) <= 0)
        return NULL;
    struct kind *kind = &kinds[id_kind(id)];
    if (RARELY(!kind->ring) && !(kind->ring = allocation_noted(calloc(RING, sizeof *kind->ring))))
        return NULL;
    struct id_story *story = place_in_ring(id);
    if (story->id && !story->closer)
        move_aside(story);
    story->earlier_shutdown = story->id == id && story->closer > CLOSER_CALL ? story->closed : NULL;
    story->id = id;
    kind->highest = id > kind->highest ? id : kind->highest;
    story->made = made;
    story->closed = NULL;
    story->references = story->most_references = 1;
    story->shutdowns = shutdowns;
    story->closer = CLOSER_NONE;
    story->file = NULL;
    text_clear(&story->attribute);
    if (++kind->open > kind->most_open) {
        kind->most_open = kind->open;
        kind->near_high = NEAR_A_HIGH;
    } else if (kind->near_high) {
        kind->near_high--;
    }
    return story;
}

bool history_is_growing(H5I_type_t kind)
{
    return kinds[kind].near_high || kinds[kind].open == kinds[kind].most_open;
}

ASIDE static void retire_elder(hid_t id)
{
    hid_t *oldest = &closed_elders[closed_count++ % RING];
    struct elder *elder = *oldest == id ? NULL : table_find(elders, (uint64_t)*oldest);

    if (elder && elder->story.closer)
        drop(elder);
    *oldest = id;
}

void history_end(struct id_story *story, enum closer closer, struct site *closed)
{
    bool was_open = !story->closer;

    story->closer = closer;
    story->closed = closed;
    story->references = 0;
    if (!was_open || story->id <= 0)
        return;
    kinds[id_kind(story->id)].open--;
    if (story != place_in_ring(story->id))
        retire_elder(story->id);
}

COLD static void prune(void)
{
    for (struct elder *elder = (void *)elders, *next; elder; elder = next) {
        hid_t id = elder->story.id;
        next = table_next(elder);
        if (!elder->story.closer && !id_is(id, id_kind(id))) {
            kinds[id_kind(id)].open--;
            drop(elder);
        }
    }
    prune_at = 2 * table_count(elders) + RING;
}

void history_prune(void)
{
    if (RARELY(elders) && table_count(elders) >= prune_at)
        prune();
}

void history_shut_down(enum closer closer, struct site *site)
{
    for (struct kind *kind = kinds; kind < kinds + KINDS; kind++)
        for (size_t i = 0; kind->ring && i < RING; i++)
            if (kind->ring[i].id && !kind->ring[i].closer)
                history_end(&kind->ring[i], closer, site);
    /* Ending one may drop another, but never itself. */
    for (struct elder *elder = (void *)elders; elder; elder = table_next(elder))
        if (!elder->story.closer)
            history_end(&elder->story, closer, site);
    shutdowns++;
}
