#include "state/descriptors.h"

#include "host/descriptors.h"

enum {
    WINDOW = 30, /* cycles watched in a row */
    GLANCE_EVERY = 16,
    GROWTH = 8,
    MOST_SUSPECTS = 256
};

/* A descriptor that appeared during an open or close. */
struct suspect {
    struct descriptor_identity identity;
    uint64_t open_file; /* whose open made it; 0 once that file is closed */
    unsigned cycle;
};

static struct {
    struct descriptor_set before;
    struct suspect suspects[MOST_SUSPECTS];
    unsigned suspect_count, opens, closed_cycles, window_opens;
    int lowest_free;
    bool looking, closes_file;
} watch;

static void drop_closed_suspects(void)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < watch.suspect_count; i++)
        if (descriptor_is_still(&watch.suspects[i].identity))
            watch.suspects[kept++] = watch.suspects[i];
    watch.suspect_count = kept;
}

static bool should_watch_open(void)
{
    if (watch.window_opens >= WINDOW && ++watch.opens % GLANCE_EVERY == 0) {
        int lowest = descriptor_lowest_free();
        if (lowest >= watch.lowest_free + GROWTH + (int)open_file_count())
            watch.window_opens = watch.closed_cycles = watch.suspect_count = 0;
    }
    if (watch.window_opens >= WINDOW)
        return false;
    if (++watch.window_opens == WINDOW)
        watch.lowest_free = descriptor_lowest_free() - (int)open_file_count();
    return true;
}

void descriptors_before(const struct call *call)
{
    const struct open_file *file = call->handle ? call->handle->file : NULL;

    if (call_is(call, DOES_CLOSE)) {
        if (!file || file->attached || !file->is_watched)
            return;
        watch.looking = watch.closes_file = !peek_file_outlives(call->at.object, call->at.type);
    } else {
        watch.closes_file = false;
        watch.looking = should_watch_open();
    }
    if (watch.looking)
        descriptors_list(&watch.before);
}

static void add_new_suspects(uint64_t open_file)
{
    static struct descriptor_set now;

    descriptors_list(&now);
    for (int descriptor = 0; descriptor < now.end && watch.suspect_count < MOST_SUSPECTS;
         descriptor++) {
        struct suspect *suspect = &watch.suspects[watch.suspect_count];
        if (descriptor_in(&now, descriptor) && !descriptor_in(&watch.before, descriptor) &&
            descriptor_identify(descriptor, &suspect->identity)) {
            suspect->open_file = open_file;
            suspect->cycle = watch.closed_cycles;
            watch.suspect_count++;
        }
    }
}

bool descriptors_after(const struct call *call)
{
    bool survived = false;

    if (!watch.looking)
        return false;
    watch.looking = false;
    if (call->opened) {
        call->opened->file->is_watched = true;
        add_new_suspects(call->opened->file->entry.key);
        return false;
    }
    if (watch.closes_file && call->failed)
        return false;
    watch.closed_cycles++;
    drop_closed_suspects();
    add_new_suspects(0);
    for (struct suspect *suspect = watch.suspects; suspect < watch.suspects + watch.suspect_count;
         suspect++) {
        if (watch.closes_file && suspect->open_file == call->handle->file->entry.key)
            *suspect = (struct suspect){suspect->identity, 0, watch.closed_cycles};
        survived |= !suspect->open_file && suspect->cycle == watch.closed_cycles;
    }
    return survived;
}

struct survivors descriptors_surviving(void)
{
    struct survivors survivors = {.cycles_watched = watch.closed_cycles};
    uint64_t cycles = 0;

    drop_closed_suspects();
    for (const struct suspect *suspect = watch.suspects;
         suspect < watch.suspects + watch.suspect_count; suspect++) {
        if (suspect->open_file)
            continue;
        survivors.count++;
        survivors.example = suspect->identity.descriptor;
        cycles |= UINT64_C(1) << suspect->cycle % 64;
    }
    survivors.cycles = (unsigned)__builtin_popcountll(cycles);
    return survivors;
}
