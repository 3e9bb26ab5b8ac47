/* What a process counts so that a report can give advice, and the timeline of its transfers.
 * checks/performance/patterns.c writes these lines, and the advice checks in analyze/ read them. */
#ifndef H5SAN_CHECKS_PERFORMANCE_PATTERN_FORMAT_H
#define H5SAN_CHECKS_PERFORMANCE_PATTERN_FORMAT_H

enum pattern_kind {
    PATTERN_RELOADS, /* chunks that the cache had dropped */
    PATTERN_TINY_CHUNKS,
    PATTERN_SPARSE_CHUNKS, /* large chunks written only in part */
    PATTERN_MAPPING,       /* elements mapped to chunks one by one */
    PATTERN_FLUSHES,
    PATTERN_OBJECTS, /* creating, opening, closing and deleting a file's objects */
    PATTERN_FILE_OPENS,
    PATTERN_DATASET_OPENS,
    PATTERN_CUTS,       /* reads that use little of the chunks that they load */
    PATTERN_COLLISIONS, /* chunks that lost their slot in the cache, though it had room */
    PATTERN_REREADS,    /* reads of what the same line read last */
    PATTERN_KINDS
};

#define PATTERN_NAMES                                                                              \
    {                                                                                              \
        "reloads", "tiny", "sparse", "mapping", "flushes", "objects", "file-opens",                \
            "dataset-opens", "cuts", "collisions", "rereads"                                       \
    }

/* The counters of a `pattern` line. Those from PATTERN_FIRST_PEAK on are maxima, the others sums.
 */
enum {
    PATTERN_CALLS,
    PATTERN_NANOSECONDS,
    PATTERN_BYTES,
    PATTERN_ITEMS,   /* chunks or elements */
    PATTERN_REPEATS, /* chunks loaded again; for opens, the opens that led to that */
    PATTERN_CACHE_BYTES,
    PATTERN_CHUNKS_NEEDED,
    PATTERN_CACHE_SLOTS,
    PATTERN_COUNTERS,
    PATTERN_FIRST_PEAK = PATTERN_CACHE_BYTES,
    PATTERN_GROUPS = PATTERN_FIRST_PEAK,     /* of objects: those created during one open */
    PATTERN_WAS_RESIZED = PATTERN_FIRST_PEAK /* of rereads */
};

/* Bytes in a nanosecond. */
enum {
    FASTEST_FILTER = 4,
    FASTEST_LOAD = 32
};

enum {
    AMPLIFICATION = 4, /* from so many bytes loaded for each one used, chunks do not fit */
    TINY_CHUNK = 256   /* bytes; an index entry takes 30 to 100 */
};

#endif
