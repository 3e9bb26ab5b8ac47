/* What tells one ledger row from another, and HDF5's names for modes and causes. */
#ifndef H5SAN_MODEL_LEDGER_H
#define H5SAN_MODEL_LEDGER_H

#include "base/text.h"

/* These two have the values of h5san_direction_t and h5san_path_t. */
enum direction {
    DIRECTION_READ,
    DIRECTION_WRITE,
    DIRECTION_COUNT
};

enum path {
    PATH_SYNC,
    PATH_ASYNC_INLINE,
    PATH_BACKGROUND,
    PATH_COUNT
};

enum selection_kind {
    SELECTION_ALL,
    SELECTION_HYPERSLAB,
    SELECTION_POINTS,
    SELECTION_NONE,
    SELECTION_CHUNK, /* direct chunk I/O */
    SELECTION_KIND_COUNT
};

extern const char *const direction_names[DIRECTION_COUNT];
extern const char *const path_names[PATH_COUNT];
extern const char *const selection_kind_names[SELECTION_KIND_COUNT];

/* HDF5's values, which are the same from 1.14.0 to 2.2. */
enum {
    MODE_UNKNOWN = -1,
    MODE_NO_COLLECTIVE = 0,
    MODE_COLLECTIVE_BITS = 0x6,
    CAUSE_SET_INDEPENDENT = 0x1,
    CAUSE_CONVERSION = 0x2,
    CAUSE_NO_SELECTION_IO = 0x100
};

/* How a transfer ran, as HDF5 tells it. */
struct io_mode {
    int32_t mode; /* MODE_UNKNOWN without MPI-IO */
    uint32_t local_cause, global_cause;
    int32_t selection_cause; /* why selection I/O was off; MODE_UNKNOWN if HDF5 did not say */
};

#define IO_MODE_UNKNOWN ((struct io_mode){MODE_UNKNOWN, 0, 0, MODE_UNKNOWN})

/* NULL for MODE_UNKNOWN and for a value that is not one of HDF5's. */
const char *io_mode_name(int32_t mode);
bool io_mode_is_collective(int32_t mode);

struct cause {
    const char *name;  /* HDF5's enumerator */
    const char *brief; /* for a table's column */
};

/* Entry n is bit n; a NULL name ends each list. */
extern const struct cause collective_causes[], selection_causes[];

/* Appends the names, or the brief forms, of the bits set. */
void causes_format(struct text *out, const struct cause *causes, uint32_t bits, bool brief);

/* The counters of an `io` line. */
enum {
    ROW_CALLS,
    ROW_BYTES,
    ROW_NANOSECONDS,
    ROW_FAILED,
    ROW_ADJACENT, /* calls that began where the row's previous one ended */
    ROW_DEFERRED, /* nanoseconds in closes and flushes of the dataset after these writes */
    ROW_COUNTERS
};

/* Transfers of 4^n bytes up to 4^(n+1) are in class n. */
enum {
    SIZE_CLASS_COUNT = 17
};

static inline unsigned size_class(uint64_t bytes)
{
    unsigned class = (unsigned)(63 - __builtin_clzll(bytes | 1)) / 2;

    return class < SIZE_CLASS_COUNT ? class : SIZE_CLASS_COUNT - 1;
}

enum {
    TIMELINE_BUCKETS = 64 /* of a record's timeline, for each direction */
};

#endif
