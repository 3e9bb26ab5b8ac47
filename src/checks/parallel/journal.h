/* This rank's collective calls on each shared file, recorded in bounded space so that a report can
 * compare ranks afterwards. The caller holds h5san's lock. */
#ifndef H5SAN_CHECKS_PARALLEL_JOURNAL_H
#define H5SAN_CHECKS_PARALLEL_JOURNAL_H

#include "base/pool.h"
#include "checks/parallel/journal_format.h"
#include "model/ranks.h"
#include "runtime/generation.h"

struct stream {
    struct entry entry;
    uint32_t id, generation;
    uint64_t counters[STREAM_COUNTERS];
    position recorded, by_address_recorded;
    uint64_t by_address; /* a hash of all steps' `by_address`, in order */
    size_t rank_count;
    uint64_t run;         /* how often the latest signature has come in a row */
    uint64_t latest_step; /* the index of the latest call that got a line */
    uint64_t writes, opens;
    unsigned surprises_left, extras_left, block_count;
    struct pool memory;
    struct memory *latest; /* that of the latest signature */
    uint64_t *blocks;      /* the blocks' width, then their sums */
    position blocks_recorded;
};

/* Stands for some names, so that the journal need not write them again for each call. */
struct step_model {
    uint64_t serial; /* not 0, and no other model's */
    /* Of the latest `step` line that has them. These start zeroed, and are the journal's. */
    const struct site *site;
    const char *api;
    uint64_t index;
};

struct step {
    uint64_t kind;       /* the operation and its object */
    uint64_t signature;  /* those, and all that must agree between ranks */
    uint64_t by_address; /* the signature again, whichever link the object was opened through */
    enum call_role role;
    const char *api, *object, *arguments;
    const char *owner, *attribute; /* the parts of `object`, if that is an attribute */
    struct site *site;
    /* These may be NULL. What is written to an attribute is in words, or as `first_values`. */
    const char *value;
    const uint64_t *values;
    struct step_model *model;
};

/* The stream of the file at `path` among those ranks, or without a path, that of their
 * communicators. NULL if memory ran out. */
struct stream *stream_for(const char *path, const char *name, const struct ranks *members);
void journal_add(struct stream *stream, const struct step *step);

/* Appends "H5Dcreate on /x (float64, shape 10)", without an attribute's value. */
void step_format(struct text *out, const struct step *step);

#endif
