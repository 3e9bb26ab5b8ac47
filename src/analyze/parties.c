#include "analyze/parties.h"

#include "analyze/streams.h"

struct party {
    struct entry entry;
    struct ranks ranks;
    char *statement;
    size_t size;
    bool shown;
};

void parties_add(struct entry **parties, int rank, uint64_t key, const char *statement)
{
    struct party *party = must(table_get(parties, hash_string(key, statement), sizeof *party));

    if (!party->statement)
        party->statement = must(string_copy(statement));
    ranks_add(&party->ranks, rank);
    party->size++;
}

static void free_party(void *entry)
{
    struct party *party = entry;

    ranks_free(&party->ranks);
    free(party->statement);
}

static void choose(struct entry *parties, bool largest)
{
    struct party *best = NULL;

    for (struct party *party = (void *)parties; party; party = table_next(party))
        if (!party->shown &&
            (!best || (largest ? party->size > best->size : party->size < best->size)))
            best = party;
    if (best)
        best->shown = true;
}

void parties_note(struct entry **parties, struct finding *finding, size_t most)
{
    size_t hidden = 0, hidden_ranks = 0;

    for (size_t i = 0; i < most; i++)
        choose(*parties, i == 0);
    for (const struct party *party = (void *)*parties; party; party = table_next(party)) {
        struct text ranks = {0};
        hidden += !party->shown;
        hidden_ranks += party->shown ? 0 : party->size;
        if (!party->shown)
            continue;
        ranks_format(&ranks, &party->ranks);
        finding_note(finding, "%s: %s", text_string(&ranks), party->statement);
        text_free(&ranks);
    }
    if (hidden && most)
        finding_note(finding, "and %zu more rank%s in %zu other group%s", hidden_ranks,
                     plural(hidden_ranks), hidden, plural(hidden));
    table_free(parties, free_party);
}

void parties_note_whereabouts(const struct report *report, const struct ranks *ranks,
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
        parties_add(&places, process->rank, 0, text_string(&place));
        all_finished &= process_is_complete(process);
    }
    if (all_finished)
        finding_note(finding, "the job did not hang, but the file cannot be trusted");
    parties_note(&places, finding, all_finished ? 0 : PARTIES_SHOWN);
    text_free(&place);
}

void parties_add_side(struct entry **sides, const struct process *process, const char *call)
{
    struct text side = {0}, place = {0};

    process_whereabouts(&place, process);
    text_visible(&side, call);
    text_add(&side, "\t");
    text_visible(&side, text_string(&place));
    parties_add(sides, process->rank, 0, text_string(&side));
    text_free(&place);
    text_free(&side);
}

void parties_draw(struct entry **sides, struct finding *finding, const char *shared_call)
{
    struct text picture = {0};
    size_t hidden_ranks = 0;

    for (size_t i = 0; i < PARTIES_SHOWN; i++)
        choose(*sides, i == 0);
    text_visible(&picture, shared_call);
    for (const struct party *side = (void *)*sides; side; side = table_next(side)) {
        hidden_ranks += side->shown ? 0 : side->size;
        if (!side->shown)
            continue;
        text_format(&picture, "\n%zu\t", side->size);
        ranks_format(&picture, &side->ranks);
        text_format(&picture, "\t%s", side->statement);
    }
    if (hidden_ranks)
        text_format(&picture, "\n%zu", hidden_ranks);
    finding->picture = must(text_take(&picture));
    table_free(sides, free_party);
}
