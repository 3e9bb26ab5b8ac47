#include "analyze/parties.h"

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
