#include "report/pairing.h"

#include "base/system.h"

struct group {
    struct entry entry;
    struct paired **things[RUN_COUNT];
    size_t counts[RUN_COUNT];
};

static void release(void *entry)
{
    struct group *group = entry;

    free(group->things[RUN_A]);
    free(group->things[RUN_B]);
}

void pair(struct paired *a, struct paired *b)
{
    a->partner = b;
    b->partner = a;
}

void pair_off(struct entry *const tables[RUN_COUNT], struct pairing_rule rule)
{
    struct entry *groups = NULL;

    for (enum run run = RUN_A; run < RUN_COUNT; run++) {
        for (struct paired *thing = (void *)tables[run]; thing; thing = table_next(thing)) {
            uint64_t key = thing->partner ? 0 : rule.key(thing, rule.fields);
            struct group *group = key ? must(table_get(&groups, key, sizeof *group)) : NULL;
            if (group)
                *(void **)must(
                    array_add(&group->things[run], &group->counts[run], sizeof(void *))) = thing;
        }
    }
    for (struct group *group = (void *)groups; group; group = table_next(group))
        if (rule.guesses || group->counts[RUN_A] == group->counts[RUN_B])
            for (size_t i = 0; i < smaller(group->counts[RUN_A], group->counts[RUN_B]); i++)
                pair(group->things[RUN_A][i], group->things[RUN_B][i]);
    table_free(&groups, release);
}
