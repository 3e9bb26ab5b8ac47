/* A rank waits for another only if its call cannot return before that one moves. Whatever might
 * let it return anyway, such as buffering or a message in flight, leaves the pair out. */
#include "checks/parallel/report/waits.h"

#include "base/clock.h"
#include "checks/parallel/report/streams.h"
#include "checks/parallel/wait_format.h"

struct group {
    struct entry entry;
    struct ranks ranks;
};

struct tally {
    struct entry entry;
    uint64_t kind; /* a hash of the group, the function and who called it */
    uint64_t counters[TALLY_COUNTERS];
    const struct ranks *members;
};

/* A rank, or a call in which many ranks wait for the same others. */
struct node {
    struct entry entry;
    const struct process *process; /* the rank, or one of those in the call */
    enum {
        NODE_RANK,
        NODE_MPI_CALL,
        NODE_HDF5_CALL,
        NODE_FINALIZE
    } type;
    enum {
        UNSEEN,
        ON_PATH,
        DONE
    } mark;
    struct node *from;
    size_t run; /* how far the search has come among its successors */
    int step;
};

struct state {
    struct entry *groups, *by_id, *by_kind, *nodes;
    bool all_wait;
};

extern const struct report_checker mpi_waits_checker;

static struct state *state_of(struct report *report)
{
    return checker_state(report, &mpi_waits_checker);
}

static struct ranks *group_for(struct report *report, uint64_t key)
{
    struct group *group = must(table_get(&state_of(report)->groups, key, sizeof *group));

    return &group->ranks;
}

static bool merge_group(struct reader *reader, const struct fields *fields)
{
    struct ranks *ranks = group_for(reader->report, field_number(fields, "key"));
    const char *list = field_string(fields, "ranks");

    return ranks->run_count || !list || (strlen(list) <= LONGEST_VALUE && ranks_parse(ranks, list));
}

static bool merge_tally(struct reader *reader, const struct fields *fields)
{
    struct state *state = state_of(reader->report);
    uint64_t group = field_number(fields, "group"), process = (uintptr_t)reader->process;
    uint64_t kind = hash_string(hash_mix(group, field_number(fields, "by_hdf5")),
                                field_string(fields, "function"));
    struct tally *tallies[2] = {
        must(table_get(&state->by_id, hash_mix(process, field_number(fields, "id")),
                       sizeof(struct tally))),
        must(table_get(&state->by_kind, hash_mix(process, kind), sizeof(struct tally)))};

    for (size_t i = 0; i < 2; i++) {
        tallies[i]->kind = kind;
        tallies[i]->members = group_for(reader->report, group);
        field_numbers(fields, "calls", tallies[i]->counters, TALLY_COUNTERS);
    }
    return true;
}

static const struct tally *tally_of(struct report *report, const struct process *process)
{
    return table_find(state_of(report)->by_id,
                      hash_mix((uintptr_t)process, process->status[STATUS_MPI_CALLS]));
}

static int peer_of(const struct process *process)
{
    uint64_t peer = process->status[STATUS_MPI_PEER];

    return peer <= MAX_RANKS ? (int)peer - 1 : NO_RANK;
}

static void describe_waits(struct report *report)
{
    struct text words = {0};

    for (struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        const struct tally *tally = tally_of(report, process);
        if (!process_is_in_mpi(process) || process->status[STATUS_MPI_NEEDS] & MADE_BY_HDF5)
            continue;
        text_clear(&words);
        if (peer_of(process) != NO_RANK)
            text_format(&words, "%s rank %d",
                        tally && tally->counters[TALLY_COUNT] ? "rooted at" : "with",
                        peer_of(process));
        if (tally && tally->members->run_count) {
            text_separate(&words, ", ");
            text_add(&words, "among ");
            ranks_format(&words, tally->members);
        }
        process->mpi_partners = words.length ? report_string(report, words.data) : NULL;
    }
    text_free(&words);
}

/* A call may only be about to return, and a record may be read as it changes, so a wait counts
 * once it has lasted. */
static uint64_t needs_of(const struct process *process)
{
    uint64_t now = process->running && !process->lags ? clock_wall() : process->seen;

    return process_is_in_mpi(process) &&
                   (process->hung || now >= process->status[STATUS_MPI_SINCE] + SECOND)
               ? process->status[STATUS_MPI_NEEDS]
               : 0;
}

static bool has_left(const struct process *process)
{
    return process->state & STATE_LEFT_MPI && !process_is_in_call(process) &&
           !process_is_in_mpi(process);
}

static bool is_judged(const struct process *process)
{
    return process->rank != NO_RANK && !process->forked && !process->is_worker &&
           !(process->state & STATE_PARTIAL) && !process_was_read_in_part(process) &&
           !(process->status[STATUS_MPI_DOUBTS] & MAY_USE_THREADS) &&
           (process->status[STATUS_MPI_TICKS] || process->state & STATE_LEFT_MPI);
}

static bool has_not_entered(struct report *report, const struct process *waiting,
                            const struct process *other)
{
    const struct tally *own = tally_of(report, waiting), *current = tally_of(report, other);
    const struct tally *theirs =
        table_find(state_of(report)->by_kind, hash_mix((uintptr_t)other, own->kind));
    bool is_behind = !theirs || theirs->counters[TALLY_COUNT] < own->counters[TALLY_COUNT];
    bool sees_all = !((waiting->status[STATUS_MPI_DOUBTS] | other->status[STATUS_MPI_DOUBTS]) &
                      MAY_CALL_UNSEEN);

    if (process_is_in_mpi(other) && current && current->kind == own->kind)
        return false;
    if (sees_all && own->counters[TALLY_IS_ALIGNED])
        return is_behind;
    /* Had the other one left such a call, this one would not have stayed in it. */
    if (needs_of(waiting) & ENDS_AT_ONCE)
        return true;
    return sees_all && is_behind && state_of(report)->all_wait;
}

static bool withholds_message(const struct process *waiting, const struct process *other)
{
    uint64_t needs = needs_of(waiting), may = other->status[STATUS_MPI_DOUBTS];

    if (process_is_in_mpi(other) && peer_of(other) == waiting->rank) {
        may |= other->status[STATUS_MPI_NEEDS] & NEEDS_RECEIVE ? MAY_SEND : 0;
        may |= other->status[STATUS_MPI_NEEDS] & NEEDS_SEND ? MAY_RECEIVE : 0;
    }
    return needs & (NEEDS_SEND | NEEDS_RECEIVE) &&
           !((may | waiting->status[STATUS_MPI_DOUBTS]) & MAY_CALL_UNSEEN) &&
           !(needs & NEEDS_SEND && may & MAY_SEND) && !(needs & NEEDS_RECEIVE && may & MAY_RECEIVE);
}

static uint64_t node_key(const struct process *process, int type, uint64_t what)
{
    return hash_mix(hash_mix(process->launch, (uint64_t)type), what);
}

static struct node *node_for(struct report *report, const struct process *process, int type,
                             uint64_t what)
{
    struct node *node =
        must(table_get(&state_of(report)->nodes, node_key(process, type, what), sizeof *node));

    if (!node->process) {
        node->process = process;
        node->type = type;
    }
    return node;
}

static struct node *rank_node(struct report *report, const struct process *beside, int rank)
{
    return table_find(state_of(report)->nodes, node_key(beside, NODE_RANK, (uint64_t)rank));
}

static struct node *awaited_in_mpi(struct report *report, const struct process *process)
{
    const struct tally *tally = tally_of(report, process);
    struct node *peer = rank_node(report, process, peer_of(process));
    uint64_t needs = needs_of(process);

    if (needs & NEEDS_ALL && tally)
        return node_for(report, process, NODE_MPI_CALL,
                        hash_mix(tally->kind, tally->counters[TALLY_COUNT]));
    if (!peer || peer->process == process)
        return NULL;
    if (needs & NEEDS_ROOT)
        return tally && has_not_entered(report, process, peer->process) ? peer : NULL;
    return withholds_message(process, peer->process) ? peer : NULL;
}

static struct node *awaited_in_hdf5(struct report *report, const struct process *process)
{
    const struct shared_stream *stream = stream_awaited(report, process);

    if (has_left(process))
        return node_for(report, process, NODE_FINALIZE, 0);
    if (!stream || !process->status[STATUS_BARRIER] || !(needs_of(process) & MADE_BY_HDF5))
        return NULL;
    return node_for(report, process, NODE_HDF5_CALL,
                    hash_mix((uintptr_t)stream, stream_calls_of(stream, process)));
}

static bool holds_up(struct report *report, const struct node *call, const struct process *other)
{
    const struct shared_stream *stream = stream_awaited(report, call->process);

    if (call->type == NODE_FINALIZE)
        return !has_left(other);
    if (call->type == NODE_MPI_CALL)
        return has_not_entered(report, call->process, other);
    return stream_calls_of(stream, other) < stream_calls_of(stream, call->process);
}

/* NULL when there are no more. */
static struct node *next_awaited(struct report *report, struct node *node)
{
    const struct process *process = node->process;
    struct ranks world = {&(struct rank_run){0, process->size - 1}, 1};
    struct node *next = NULL;

    if (node->type == NODE_RANK) {
        while (!next && node->step < 2)
            next = (node->step++ ? awaited_in_hdf5 : awaited_in_mpi)(report, process);
        return next;
    }
    const struct ranks *members = node->type == NODE_FINALIZE ? &world
                                  : node->type == NODE_MPI_CALL
                                      ? tally_of(report, process)->members
                                      : stream_awaited(report, process)->group;
    for (; node->run < members->run_count; node->run++, node->step = 0)
        while (members->runs[node->run].first + node->step <= members->runs[node->run].last)
            if ((next =
                     rank_node(report, process, members->runs[node->run].first + node->step++)) &&
                holds_up(report, node, next->process))
                return next;
    return NULL;
}

static const struct process **ranks_on_cycle(struct node *first, struct node *last, size_t *length)
{
    const struct process **cycle = NULL;

    for (struct node *node = last; node != first->from; node = node->from)
        *length += node->type == NODE_RANK;
    cycle = must(calloc(*length + 1, sizeof(void *)));
    size_t i = *length;
    for (struct node *node = last; node != first->from; node = node->from)
        if (node->type == NODE_RANK)
            cycle[--i] = node->process;
    return cycle;
}

static const struct process **search_from(struct report *report, struct node *node, size_t *length)
{
    while (node) {
        node->mark = ON_PATH;
        struct node *next = next_awaited(report, node);
        if (!next) {
            node->mark = DONE;
            node = node->from;
        } else if (next->mark == ON_PATH) {
            return ranks_on_cycle(next, node, length);
        } else if (next->mark == UNSEEN) {
            next->from = node;
            node = next;
        }
    }
    return NULL;
}

const struct process **waits_find_cycle(struct report *report, size_t *length)
{
    const struct process *end = report->processes + report->process_count, **cycle = NULL;
    struct state *state = state_of(report);

    *length = 0;
    state->all_wait = !report->missing_ranks.run_count;
    for (const struct process *process = report->processes; process < end; process++) {
        /* A rank's script may run several programs, of which the earlier ones have ended. */
        struct node *node = is_judged(process)
                                ? node_for(report, process, NODE_RANK, (uint64_t)process->rank)
                                : NULL;
        if (node && process->started > node->process->started)
            node->process = process;
        if (process->rank != NO_RANK && !process->forked && !process->is_worker)
            state->all_wait &= node && (needs_of(process) || has_left(process));
    }
    for (const struct process *process = report->processes; process < end && !cycle; process++) {
        struct node *node = rank_node(report, process, process->rank);
        if (node && node->mark == UNSEEN)
            cycle = search_from(report, node, length);
    }
    return cycle;
}

static void free_group(void *group)
{
    ranks_free(&((struct group *)group)->ranks);
}

static void release(void *kept)
{
    struct state *state = kept;

    table_free(&state->nodes, NULL);
    table_free(&state->by_id, NULL);
    table_free(&state->by_kind, NULL);
    table_free(&state->groups, free_group);
}

const struct report_checker mpi_waits_checker = {
    .lines =
        (const struct line_kind[]){{"mpi_group", merge_group}, {"mpi_calls", merge_tally}, {0}},
    .prepare = describe_waits,
    .state_size = sizeof(struct state),
    .release = release};
