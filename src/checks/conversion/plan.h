/* Works out where converting one datatype into another can lose something. */
#ifndef H5SAN_CHECKS_CONVERSION_PLAN_H
#define H5SAN_CHECKS_CONVERSION_PLAN_H

#include "checks/conversion/sieve.h"

enum purpose {
    PURPOSE_READ,
    PURPOSE_WRITE,
    PURPOSE_FLOATS, /* each float that a write passes on is a hazard, and nothing else */
    PURPOSE_COUNT
};

/* One number, string or sequence, or an array of them, inside the source type. */
struct hazard {
    struct range to;
    struct number_type from;
    struct sieve sieve; /* between enumerations: `doubted` are the values without a name */
    size_t offset, size, count;
    /* A sequence is followed by that many hazards, which lie inside its items of that size. */
    size_t inner_count, inner_size;
    uint64_t *named; /* between enumerations: the bytes of the source's members, sorted */
    size_t named_count;
    size_t room;     /* characters that the target string holds */
    char member[64]; /* empty unless inside a compound */
    H5T_str_t padding;
    bool is_string;
    bool blanks_pad; /* either type pads with spaces */
    bool wraps;      /* HDF5 keeps the bits of a value that does not fit */
};

struct conversion {
    struct hazard *hazards;
    size_t hazard_count, source_size;
    uint64_t values;      /* in the hazards of one element; with sequences, UINT64_MAX */
    uint64_t spreads_key; /* equal for plans that can share spreads; 0 if nothing can collapse */
    uint64_t key, memory_key; /* its owner's hashes of the plan, and of the memory type */
    bool can_clamp, lists_floats;
    /* Members of the memory type that the stored type lacks, and stored ones that are like them. */
    struct text unmatched, near;
    unsigned unmatched_count;
};

void conversion_plan(struct conversion *conversion, hid_t memory, hid_t stored,
                     enum purpose purpose);
void conversion_free(struct conversion *conversion);

/* Whether `value` is a member of the hazard's enumeration. */
bool hazard_names(const struct hazard *hazard, const void *value);

static inline bool hazard_can_collapse(const struct hazard *hazard)
{
    return !hazard->is_string && !hazard->named && !hazard->inner_count &&
           (hazard->from.is_float || hazard->to.digits);
}

#endif
