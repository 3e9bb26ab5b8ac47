/* Follows whether the non-zero values of each member all become one value in the file. */
#ifndef H5SAN_CHECKS_CONVERSION_SPREAD_H
#define H5SAN_CHECKS_CONVERSION_SPREAD_H

#include "checks/conversion/scan.h"

struct spread {
    long double low, high, stored; /* of the non-zero values so far, which all became `stored` */
    struct loss latest;            /* the first of them in the latest buffer, if `count` is set */
    size_t leader;                 /* the hazard whose spread stands for this one's member */
    bool has_values, has_zeros;
    bool survives; /* the values stay apart, or this is no leader of numbers */
};

/* One for each hazard of a plan. A zeroed struct has none. */
struct spreads {
    struct spread *items;
    size_t count, open; /* the second: how many do not survive */
    uint64_t plan;      /* the conversion's spreads_key */
};

/* False if it is quick to see that these elements alone do not collapse. */
bool spreads_may_collapse(const struct conversion *conversion, const struct elements *elements);

/* False if memory ran out. The caller frees `items`. */
bool spreads_start(struct spreads *spreads, const struct conversion *conversion);

/* Holds floating-point traps. Stops reading as soon as every member survives. */
void spreads_add(struct spreads *spreads, const struct conversion *conversion,
                 const struct elements *elements);

bool spread_has_collapsed(const struct spread *spread);

#endif
