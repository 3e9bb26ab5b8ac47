/* Pairs the things of two runs that have equal keys. */
#ifndef H5SAN_REPORT_PAIRING_H
#define H5SAN_REPORT_PAIRING_H

#include "base/table.h"

enum run {
    RUN_A,
    RUN_B,
    RUN_COUNT
};

/* The first member of each thing. */
struct paired {
    struct entry entry;
    void *partner;
};

struct pairing_rule {
    /* 0 leaves the thing out. It gets `fields`, which says what counts. */
    uint64_t (*key)(const void *thing, unsigned fields);
    unsigned fields;
    bool guesses; /* it also pairs where one run has more of a key than the other */
};

/* Looks only at things without a partner, and pairs those of one key in their tables' order. */
void pair_off(struct entry *const tables[RUN_COUNT], struct pairing_rule rule);

void pair(struct paired *a, struct paired *b);

#endif
