#include "checks/leaks/descriptor_watch.h"

#include "process/descriptors.h"

enum {
    WINDOW = 30, /* cycles watched in a row */
    GLANCE_EVERY = 8,
    GROWTH = 8,
    RECENT_CYCLES = 6,
    MOST_SUSPECTS = 1024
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
    int baseline;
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

/* The lowest free number would not do: a leak may leave the file's own number free each time. */
static int unexplained_descriptors(void)
{
    descriptors_list(&watch.before);
    return watch.before.count - (int)open_file_count();
}

static bool should_watch_open(void)
{
    if (watch.window_opens >= WINDOW && ++watch.opens % GLANCE_EVERY == 0) {
        int unexplained = unexplained_descriptors();
        if (unexplained >= watch.baseline + GROWTH)
            watch.window_opens = 0;
        else if (unexplained < watch.baseline)
            watch.baseline = unexplained;
    }
    if (watch.window_opens >= WINDOW)
        return false;
    if (++watch.window_opens == WINDOW)
        watch.baseline = unexplained_descriptors();
    return true;
}

void descriptors_before_open(void)
{
    watch.closes_file = false;
    if ((watch.looking = should_watch_open()))
        descriptors_list(&watch.before);
}

void descriptors_before_close(void)
{
    watch.looking = watch.closes_file = true;
    descriptors_list(&watch.before);
}

bool descriptors_are_watched(void)
{
    return watch.looking;
}

static bool is_named_after(int descriptor, const char *file)
{
    struct text target = {0};

    descriptor_target(&target, descriptor);
    bool named = file && strstr(text_string(&target), path_base(file));
    text_free(&target);
    return named;
}

/* Another thread of the program may open descriptors during the call, so with threads only those
 * named after the file count. MPI always has threads, and its descriptors have any name. */
static void add_new_suspects(const struct call *call, uint64_t open_file)
{
    static struct descriptor_set now;
    const struct handle *handle = call->opened ? call->opened : call->handle;
    bool any_name = handle && handle->file->uses_mpi;

    descriptors_list(&now);
    for (int descriptor = 0; (descriptor = descriptor_next(&now, descriptor)) < now.end &&
                             watch.suspect_count < MOST_SUSPECTS;
         descriptor++) {
        struct suspect *suspect = &watch.suspects[watch.suspect_count];
        if (!descriptor_in(&watch.before, descriptor) &&
            (any_name || is_named_after(descriptor, call_file(call)) ||
             !descriptors_are_shared()) &&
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

    watch.looking = false;
    if (call->opened) {
        add_new_suspects(call, call->opened->file->entry.key);
        return false;
    }
    if (watch.closes_file && call->failed)
        return false;
    watch.closed_cycles++;
    drop_closed_suspects();
    add_new_suspects(call, 0);
    for (struct suspect *suspect = watch.suspects; suspect < watch.suspects + watch.suspect_count;
         suspect++) {
        if (watch.closes_file && suspect->open_file == call->handle->file->entry.key)
            *suspect = (struct suspect){suspect->identity, 0, watch.closed_cycles};
        survived |= !suspect->open_file && suspect->cycle == watch.closed_cycles;
    }
    return survived;
}

static int latest_first(const void *a, const void *b)
{
    return compare_numbers(((const struct suspect *)b)->cycle, ((const struct suspect *)a)->cycle);
}

/* The rate is that of the latest cycles, since a leak may have started late. */
struct survivors descriptors_surviving(void)
{
    struct survivors survivors = {0};
    unsigned latest = 0, previous = 0;

    drop_closed_suspects();
    array_sort(watch.suspects, watch.suspect_count, sizeof *watch.suspects, latest_first);
    for (const struct suspect *suspect = watch.suspects;
         suspect < watch.suspects + watch.suspect_count; suspect++) {
        if (suspect->open_file)
            continue;
        if (!survivors.count) {
            latest = suspect->cycle;
            survivors.example = suspect->identity.descriptor;
        }
        if (suspect->cycle != previous && survivors.cycles++ == RECENT_CYCLES)
            survivors.per_cycle = (double)survivors.count / (latest - suspect->cycle);
        previous = suspect->cycle;
        survivors.count++;
    }
    return survivors;
}
