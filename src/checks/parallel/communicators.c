#include "checks/parallel/communicators.h"

#include "checks/parallel/wait_format.h"
#include "runtime/generation.h"
#include "runtime/session.h"

enum {
    MOST_TALLIES = 4096
};

struct group {
    struct entry entry;
    struct ranks members;
    bool is_aligned;
    struct entry *tallies;
};

struct tally {
    struct entry entry;
    uint64_t count;
    uint32_t id;
    position recorded;
    bool by_hdf5;
};

struct known {
    struct communicator communicator;
    struct group *group;
    struct tally *latest[2]; /* a loop mostly takes turns between two functions */
};

struct cached {
    struct entry entry;
    struct known known;
};

bool communicators_overflowed;
static struct entry *cache, *groups;
static struct cached *latest;
static struct ranks widest_meeting;
static size_t tally_count;

static bool is_among(const struct ranks *some, const struct ranks *all)
{
    size_t j = 0;

    for (size_t i = 0; i < some->run_count; i++) {
        while (j < all->run_count && all->runs[j].last < some->runs[i].last)
            j++;
        if (j == all->run_count || all->runs[j].first > some->runs[i].first)
            return false;
    }
    return true;
}

/* Takes the members. */
static struct group *group_for(struct ranks *members)
{
    uint64_t key = hash_bytes(0, members->runs, members->run_count * sizeof *members->runs);
    struct group *group = table_find(groups, key);
    struct text list = {0};

    if (group || tally_count >= MOST_TALLIES || !(group = table_add(&groups, key, sizeof *group))) {
        communicators_overflowed |= !group;
        ranks_free(members);
        return group;
    }
    group->members = *members;
    group->is_aligned = is_among(members, &widest_meeting);
    ranks_list(&list, members);
    struct text *line = record_line("mpi_group");
    line_number(line, "key", key);
    line_string(line, "ranks", list.length < LONGEST_VALUE ? text_string(&list) : NULL);
    record_commit(0);
    text_free(&list);
    return group;
}

ASIDE static struct cached *look_up(uintptr_t handle)
{
    struct cached *cached = table_find(cache, handle);
    struct ranks members = {0};

    if (cached || !(cached = table_add(&cache, handle, sizeof *cached))) {
        communicators_overflowed |= !cached;
        return cached;
    }
    if (mpi_describe(handle, &cached->known.communicator) && mpi_members(handle, &members))
        cached->known.group = group_for(&members);
    else
        ranks_free(&members);
    return cached;
}

const struct communicator *communicator_of(const struct mpi_call *call)
{
    if (!call->function->communicator)
        return NULL;
    uintptr_t handle = mpi_handle(mpi_word(call, call->function->communicator));
    if (!latest || latest->entry.key != handle)
        latest = look_up(handle);
    return latest && latest->known.group ? &latest->known.communicator : NULL;
}

void communicator_forget(uintptr_t handle)
{
    struct cached *cached = table_find(cache, handle);

    if (!cached)
        return;
    latest = NULL;
    table_remove(&cache, cached);
    free(cached->known.communicator.world_ranks);
    free(cached);
}

int communicator_peer(const struct communicator *communicator, const struct mpi_call *call,
                      unsigned argument)
{
    int peer = argument ? (int)mpi_word(call, argument) : NO_RANK;

    if (peer < 0 || peer >= communicator->size)
        return NO_RANK;
    return communicator->world_ranks ? communicator->world_ranks[peer] : peer;
}

/* If HDF5 loads h5san as it starts, all ranks count all of its own calls. */
ASIDE static struct tally *tally_for(struct group *group, const char *function, unsigned hook,
                                     bool by_hdf5)
{
    struct tally *tally = table_find(group->tallies, hook);

    if (tally || !(tally = table_add(&group->tallies, hook, sizeof *tally))) {
        communicators_overflowed |= !tally;
        return tally;
    }
    tally_count++;
    tally->by_hdf5 = by_hdf5;
    struct text *line = record_line("mpi_calls");
    line_number(line, "id", tally->id = next_record_id());
    line_number(line, "group", group->entry.key);
    line_string(line, "function", function);
    line_number(line, "by_hdf5", by_hdf5);
    tally->recorded = record_commit(line_counters(
        line, "calls", (uint64_t[]){0, by_hdf5 ? session_is_selected() : group->is_aligned},
        TALLY_COUNTERS));
    return tally;
}

uint32_t communicator_count(const struct communicator *communicator, const struct mpi_call *call)
{
    struct known *known = (struct known *)communicator;
    struct tally *tally = known->latest[1];

    if (!tally || tally->entry.key != call->hook)
        tally = known->latest[0];
    if ((!tally || tally->entry.key != call->hook) &&
        !(tally = tally_for(known->group, call->function->name, call->hook, call->by_hdf5)))
        return 0;
    if (tally != known->latest[0]) {
        known->latest[1] = known->latest[0];
        known->latest[0] = tally;
    }
    if (call->function->kind <= MPI_KIND_TO_ROOT)
        record_recount(tally->recorded, TALLY_COUNT, &tally->count, tally->count + 1);
    return tally->id;
}

void communicators_align(const struct ranks *met)
{
    for (struct group *group = (void *)groups; group; group = table_next(group)) {
        if (!is_among(&group->members, met))
            continue;
        group->is_aligned = true;
        for (struct tally *tally = (void *)group->tallies; tally; tally = table_next(tally)) {
            if (tally->by_hdf5)
                continue;
            record_count(tally->recorded, TALLY_COUNT, tally->count = 0);
            record_count(tally->recorded, TALLY_IS_ALIGNED, true);
        }
    }
    if (ranks_count(met) > ranks_count(&widest_meeting)) {
        ranks_free(&widest_meeting);
        ranks_add_all(&widest_meeting, met);
    }
}
