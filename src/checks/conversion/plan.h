/* Works out where converting one datatype into another can lose something. */
#ifndef H5SAN_CHECKS_CONVERSION_PLAN_H
#define H5SAN_CHECKS_CONVERSION_PLAN_H

#include "hdf5/numbers.h"

/* The values that a numeric type can hold. */
struct range {
    long double lowest, highest;
    int digits;        /* bits of mantissa; 0 for an integer */
    long double least; /* anything smaller in size becomes 0 */
};

/* One number, string or sequence, or an array of them, inside the source type. */
struct hazard {
    struct range to;
    struct number_type from;
    double low, high; /* every value between these is kept, apart from its fraction */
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
    bool can_clamp, lists_floats;
    char *fill; /* the dataset's fill value in the memory type, once a scan has needed it */
    /* Members of the memory type that the stored type lacks, and stored ones that are like them. */
    struct text unmatched, near;
    unsigned unmatched_count;
};

void conversion_plan(struct conversion *conversion, hid_t memory, hid_t stored, bool writing);

/* Makes a hazard of each float that a write passes on, and of nothing else. */
void conversion_list_floats(struct conversion *conversion, hid_t memory, hid_t stored);
void conversion_free(struct conversion *conversion);

/* Whether `value` is a member of the hazard's enumeration. */
bool hazard_names(const struct hazard *hazard, const void *value);

/* False for a type that is not an integer, an enumeration or a float. */
bool range_of(hid_t type, struct range *range);

/* What HDF5 makes of `value` in that range. */
long double range_convert(const struct range *range, long double value);

#endif
