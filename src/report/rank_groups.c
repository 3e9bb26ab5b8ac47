#include "report/rank_groups.h"

#include "report/outcome.h"

struct rank_group {
    struct entry entry;
    struct ranks ranks;
    char *statement, *place;
    const struct location *call_at, *place_at;
    uint64_t call_key;
    size_t size;
    bool shown;
};

static struct rank_group *join(struct entry **groups, int rank, uint64_t key, const char *statement)
{
    struct rank_group *group = must(table_get(groups, hash_string(key, statement), sizeof *group));

    if (!group->statement)
        group->statement = must(string_copy(statement));
    ranks_add(&group->ranks, rank);
    group->size++;
    return group;
}

void rank_groups_add(struct entry **groups, int rank, uint64_t key, const char *statement)
{
    join(groups, rank, key, statement);
}

static void free_group(void *entry)
{
    struct rank_group *group = entry;

    ranks_free(&group->ranks);
    free(group->statement);
    free(group->place);
}

static void choose(struct entry *groups, bool largest)
{
    struct rank_group *best = NULL;

    for (struct rank_group *group = (void *)groups; group; group = table_next(group))
        if (!group->shown &&
            (!best || (largest ? group->size > best->size : group->size < best->size)))
            best = group;
    if (best)
        best->shown = true;
}

void rank_groups_note(struct entry **groups, struct finding *finding, size_t most)
{
    size_t hidden = 0, hidden_ranks = 0;

    for (size_t i = 0; i < most; i++)
        choose(*groups, i == 0);
    for (const struct rank_group *group = (void *)*groups; group; group = table_next(group)) {
        struct text ranks = {0};
        hidden += !group->shown;
        hidden_ranks += group->shown ? 0 : group->size;
        if (!group->shown)
            continue;
        ranks_format(&ranks, &group->ranks);
        finding_note(finding, "%s: %s", text_string(&ranks), group->statement);
        text_free(&ranks);
    }
    if (hidden && most)
        finding_note(finding, "and %zu more rank%s in %zu other group%s", hidden_ranks,
                     plural(hidden_ranks), hidden, plural(hidden));
    table_free(groups, free_group);
}

void rank_groups_note_whereabouts(const struct report *report, const struct ranks *ranks,
                                  uint64_t launch, struct finding *finding)
{
    struct entry *places = NULL;
    struct text place = {0};
    bool all_finished = true;

    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        if (process->launch != launch || process->forked || !ranks_contain(ranks, process->rank))
            continue;
        text_clear(&place);
        process_whereabouts(&place, process);
        rank_groups_add(&places, process->rank, 0, text_string(&place));
        all_finished &= process_is_complete(process);
    }
    if (all_finished)
        finding_note(finding, "the job did not hang, but the file cannot be trusted");
    rank_groups_note(&places, finding, all_finished ? 0 : RANK_GROUPS_SHOWN);
    text_free(&place);
}

void rank_groups_add_side(struct entry **sides, const struct process *process, uint64_t key,
                          const char *call, const struct location *call_at)
{
    struct text place = {0};

    process_whereabouts(&place, process);
    struct rank_group *side =
        join(sides, process->rank, hash_string(key, text_string(&place)), call);
    if (!side->place) {
        side->place = must(text_take(&place));
        side->call_key = key;
        side->call_at = call_at;
        side->place_at = process->state & STATE_FINISHED ? NULL : process_place(process);
    }
    text_free(&place);
}

/* False on a tie. */
static bool find_commonest_call(const struct entry *sides, uint64_t *key)
{
    struct tally {
        struct entry entry;
        size_t ranks;
    };
    struct entry *tallies = NULL;
    size_t most = 0;
    bool is_tie = false;

    for (const struct rank_group *side = (void *)sides; side; side = table_next(side)) {
        struct tally *tally = must(table_get(&tallies, side->call_key, sizeof *tally));
        tally->ranks += side->size;
        if (tally->ranks < most)
            continue;
        is_tie = tally->ranks == most;
        most = tally->ranks;
        *key = side->call_key;
    }
    table_free(&tallies, NULL);
    return !is_tie;
}

void rank_groups_draw(struct entry **sides, struct report *report, struct report_finding *item,
                      const char *shared_call)
{
    struct sides drawn = {report_string(report, shared_call)};
    uint64_t commonest = 0;
    bool has_commonest = find_commonest_call(*sides, &commonest);

    for (size_t i = 0; i < RANK_GROUPS_SHOWN; i++)
        choose(*sides, i == 0);
    for (const struct rank_group *side = (void *)*sides; side; side = table_next(side)) {
        struct text ranks = {0};
        drawn.hidden_ranks += side->shown ? 0 : side->size;
        if (!side->shown)
            continue;
        ranks_format(&ranks, &side->ranks);
        drawn.groups[drawn.count++] = (struct side){side->size,
                                                    report_string(report, text_string(&ranks)),
                                                    report_string(report, side->statement),
                                                    report_string(report, side->place),
                                                    side->call_at,
                                                    side->place_at,
                                                    has_commonest && side->call_key != commonest};
        text_free(&ranks);
    }
    if (item && !item->sides)
        item->sides = memcpy(must(malloc(sizeof drawn)), &drawn, sizeof drawn);
    table_free(sides, free_group);
}
