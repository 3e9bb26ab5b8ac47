/* The maps of checks/contents/written_map.h, merged over the job's processes. */
#ifndef H5SAN_CHECKS_CONTENTS_REPORT_WRITTEN_H
#define H5SAN_CHECKS_CONTENTS_REPORT_WRITTEN_H

#include "model/region.h"
#include "report/check.h"

struct written_dataset {
    struct entry entry; /* see written_key */
    const struct report_dataset *dataset;
    /* The job created it, and `written` holds all that the job wrote. Set by `prepare`. */
    bool is_known;
    bool is_doubted, has_own_fill;
    uint64_t creations, sharers;
    uint64_t shape; /* a hash */
    struct region written;
    struct writer {
        const struct process *process;
        struct location *location;
        struct region written;
        uint64_t smallest_write;
    } * writers;
    size_t writer_count;
};

/* The table of them all. */
struct entry *written_datasets(struct report *report);

/* Of the dataset that a line names by `file` and `address`. */
uint64_t written_key(const struct reader *reader, const struct fields *fields);

/* A scalar's is that of one element. */
const extent_t *written_shape(const struct written_dataset *map);

#endif
