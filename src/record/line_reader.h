/* Reads a record file line by line, in bounded memory, whatever the file holds. */
#ifndef H5SAN_RECORD_LINE_READER_H
#define H5SAN_RECORD_LINE_READER_H

#include "record/line.h"

struct lines {
    int descriptor;
    char *buffer;
    size_t start, end, number, size, consumed;
    uint64_t promised; /* how many lines the header says there are */
    bool at_end, cut;
    char problem[96]; /* empty unless reading stopped early */
};

/* Close it whatever the result. */
bool lines_open(struct lines *lines, const char *path);
void lines_close(struct lines *lines);

/* The next line that starts with `prefix` but not with `skipped`, which may be NULL. The fields
 * last until the next call. False at the end of the record, at a cut, or at a problem. */
bool lines_next(struct lines *lines, const char *prefix, const char *skipped,
                struct fields *fields);

/* How much of the file has been read. */
unsigned lines_thousandths(const struct lines *lines);

/* Stops the reading at the current line. */
void lines_reject(struct lines *lines, const char *why);

#endif
