/* Reads one process's record into the report. */
#ifndef H5SAN_REPORT_READER_H
#define H5SAN_REPORT_READER_H

#include "record/line_reader.h"
#include "report/report.h"

/* What a line's id stands for. */
struct definition {
    struct entry entry;
    const char *file, *api;
    const char *spelling; /* the file's name in this record */
    struct location *location;
    struct report_dataset *dataset;
};

/* What a `next` line may take from the dataset's line before it. */
struct dataset_keys {
    uint64_t id, file, element_size;
    const char *type, *layout;
};

/* What a `once` line may take from the one before it. */
struct row_way {
    uint64_t site;
    uint8_t direction, path, selection;
    bool has_direction;
    const char *path_name;
};

struct reader {
    struct report *report;
    struct process *process;
    struct lines lines;
    struct entry *definitions, *names, *renamed_files;
    struct report_dataset **datasets; /* by id, unless that is large for the record's size */
    size_t dataset_count;
    struct entry *findings; /* report/merge.c's */
    struct dataset_keys latest_dataset;
    struct row_way latest_once;
};

/* Opens the record, and learns the names that anonymous objects were given later. */
void reader_open(struct reader *reader, struct report *report, struct process *process);
void reader_close(struct reader *reader);

/* The next line that does not define a site or a file, nor start with `skipped` (may be NULL). */
bool reader_next(struct reader *reader, const char *skipped, struct fields *fields);

/* The entry for the line's own id. */
struct definition *reader_define(struct reader *reader, const struct fields *fields);
const struct definition *reader_defined(const struct reader *reader, uint64_t id);

/* What the id under `key` stands for; all NULL if it was never defined. */
const struct definition *reader_look_up(const struct reader *reader, const struct fields *fields,
                                        const char *key);

/* Datasets have functions of their own. The last two give NULL for one that was never defined, or
 * is filtered out. The last takes the id under the key `dataset`. */
void reader_define_dataset(struct reader *reader, uint64_t id, struct report_dataset *dataset);
struct report_dataset *reader_dataset_with_id(const struct reader *reader, uint64_t id);
struct report_dataset *reader_dataset(const struct reader *reader, const struct fields *fields);

/* What the report calls the file that has this name in the record. */
const char *reader_file_name(const struct reader *reader, const char *name);

/* A copy of `string` in which labels of `file`'s anonymous objects are replaced by their names. */
char *reader_with_names(const struct reader *reader, const char *file, const char *string);

#endif
