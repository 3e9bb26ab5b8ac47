/* One `buffer` line of a record, and the variables that were found for it. */
#ifndef H5SAN_CHECKS_BUFFERS_REPORT_BUFFER_USE_H
#define H5SAN_CHECKS_BUFFERS_REPORT_BUFFER_USE_H

#include "checks/buffers/whereabouts_format.h"
#include "report/check.h"
#include "symbol/declared_type.h"
#include "symbol/variables.h"

enum {
    MOST_CLAIMS = 32
};

/* What one variable says about the bytes at the pointer. */
struct claim {
    const struct variable *variable; /* NULL if there is only a symbol */
    const char *name;
    Dwarf_Die type;       /* of the variable, or of what it points to */
    uint64_t offset;      /* of the pointer in that */
    uint64_t start, size; /* of the whole object; 0 for a pointer */
    bool is_certain;      /* if not, it can only show that a call is right */
    const char *member;   /* of the variable, if that is the pointer and the user's to name */
};

struct buffer_use {
    struct reader *reader;
    const struct fields *fields;
    struct location *place;
    const char *call; /* "H5Dwrite on /x in a.h5" */
    uint64_t span[SPAN_NUMBERS], element_size;
    struct claim claims[MOST_CLAIMS];
    size_t claim_count;
};

/* Adds the variables that lie at `address` or hold it. `sources` is for is_mentioned. */
void find_claims(struct buffer_use *use, uint64_t address, struct entry **sources);

/* Each adds at most one finding. */
void judge_type(const struct buffer_use *use, struct findings *out);
void judge_terminator(const struct buffer_use *use, struct findings *out);

#endif
