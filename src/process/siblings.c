#include "process/siblings.h"

#include "base/clock.h"
#include "base/text.h"
#include "record/record.h"

static struct siblings own = {.queue_lock = PTHREAD_MUTEX_INITIALIZER,
                              .slots_lock = PTHREAD_MUTEX_INITIALIZER};

struct siblings *siblings = &own;
unsigned sibling_index;

void siblings_join(struct siblings *first, unsigned index)
{
    siblings = first;
    sibling_index = index;
    record_tick_always();
}

uint64_t siblings_image(void)
{
    atomic_compare_exchange_strong(&siblings->image, &(uint64_t){0}, clock_wall());
    return siblings->image;
}

bool siblings_may_say(const char *words)
{
    uint64_t key = hash_string(0, words) / MOST_HDF5S, mine = key * MOST_HDF5S + sibling_index;

    for (size_t i = 0; i < LENGTH(siblings->said); i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&siblings->said[i], &found, mine))
            return true;
        if (found / MOST_HDF5S == key)
            return found == mine;
    }
    return true;
}
