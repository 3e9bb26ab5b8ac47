/* What this process has written to each dataset that a check may ask about: any dataset in a job of
 * several ranks, and otherwise those that unwritten-read watches. The maps enter the record as the
 * process ends, and report/written.h merges them. */
#ifndef H5SAN_CHECKS_CONTENTS_WRITTEN_MAP_H
#define H5SAN_CHECKS_CONTENTS_WRITTEN_MAP_H

#include "model/region.h"
#include "runtime/call.h"
#include "runtime/sink.h"

struct written_map {
    struct entry entry; /* under the file and the dataset's address */
    struct file *file;
    haddr_t address;
    uint32_t dataset; /* its id; 0 before the first transfer */
    bool never_filled;
    struct site *written_at; /* first */
    struct region written;   /* has no dimensions before the first transfer */
    uint64_t shape;          /* a hash of the extent as last seen */
    uint64_t smallest_write; /* in elements; 0 without one */
    uint32_t creations;      /* of a dataset at this address, by this process */
    uint32_t sharers;        /* the most ranks that had the file open together for a write */
    uint64_t created_in;     /* the open file */
    uint64_t epoch;          /* the file's, at the creation */
    bool has_own_fill;
    bool was_resized;

    /* Reads of what this process had not written, but another may have. */
    struct open_read {
        struct site *site;
        const char *api;
        struct region missing;
    } * open_reads;
    size_t open_read_count;
};

/* Who else may have written to a dataset. */
enum other_writers {
    OTHERS_NONE,   /* this process created it, and has had the file to itself since */
    OTHERS_IN_JOB, /* it created it, and only the report knows what the job's other processes did */
    OTHERS_ANY
};

/* Such a write reaches its sources unseen. */
extern bool wrote_to_virtual;

/* NULL if the dataset has none. */
struct written_map *written_map_of(const struct transfer *transfer);
enum other_writers other_writers(const struct written_map *map, const struct handle *handle);

/* Adds the elements that the transfer touches. */
void region_add_transfer(struct region *region, const struct transfer *transfer);

static inline bool watches_reads(bool never_filled)
{
    return RARELY(check_is_on(CHECK_UNWRITTEN_READ) ||
                  (never_filled && !(disabled_checks >> CHECK_UNWRITTEN_READ & 1)));
}

#endif
