/* The writes that ranks may have made at once, gathered while the records are read. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_JOINT_WRITES_H
#define H5SAN_CHECKS_PARALLEL_REPORT_JOINT_WRITES_H

#include "checks/parallel/report/boxes.h"
#include "report/check.h"

struct write {
    const uint64_t *box, *layers; /* the latter may be NULL */
    size_t sequence;
    uint64_t digest, shape;
    uint64_t low, high; /* for whoever sorts them */
    struct location *location;
    const struct process *process;
    int rank;
    unsigned order;
    bool is_piece;
};

/* What the ranks wrote to one dataset in one collective call, or independently between two. */
struct joint_write {
    struct entry entry;
    struct report_dataset *dataset;
    unsigned ndims;
    bool is_independent;
    uint64_t layout;    /* a hash of everything but the values, since loops repeat it */
    struct text packed; /* the writes, of which a large job has millions */
    size_t write_count, layer_count;

    /* Only between joint_write_unpack and joint_write_release. */
    struct write *writes;
    uint64_t *boxes, *layers;
    struct entry *latest;
};

/* The first of all; table_next gives the others. */
struct joint_write *joint_writes_first(struct report *report);

void joint_write_unpack(struct joint_write *joint);
void joint_write_release(struct joint_write *joint);

/* Whether one of the two may have been made to wait for the other. */
bool may_be_ordered(const struct write *a, const struct write *b);

/* The same values to the same selection. */
bool are_twins(const struct write *a, const struct write *b);

/* Whether either's rank went on to make the other's write, so that both ranks leave the same
 * behind. */
bool is_repeated(const struct joint_write *joint, const struct write *a, const struct write *b);

enum likeness {
    VALUES_UNKNOWN,
    VALUES_EQUAL,
    VALUES_DIFFER
};

/* Compares two writes where they meet, if their selections differ in just one dimension. */
enum likeness compare_boundary(unsigned ndims, const struct write *a, const struct write *b,
                               uint64_t *budget);

/* Whether they reach only a few layers into each other. */
bool only_touch(unsigned ndims, const struct write *a, const struct write *b);

#endif
