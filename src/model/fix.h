/* What a finding proposes to do, as an id from fixes.def with its arguments. */
#ifndef H5SAN_MODEL_FIX_H
#define H5SAN_MODEL_FIX_H

#include "model/language.h"

enum fix {
    FIX_NONE,
#define FIX(constant, ...) FIX_##constant,
#include "model/fixes.def"
#undef FIX
    FIX_COUNT
};

/* How a fix relates to the one before it. */
enum fix_joint {
    JOINT_FIRST,
    JOINT_AND,
    JOINT_OR,
    JOINT_COUNT
};

enum {
    MAX_FIX_ARGUMENTS = 4
};

struct proposed_fix {
    enum fix fix;
    enum fix_joint joint;
    char *arguments[MAX_FIX_ARGUMENTS]; /* NULL after the last */
};

const char *fix_id(enum fix fix);

/* FIX_NONE for an id of a newer h5san. */
enum fix fix_find(const char *id);

/* Appends the fixes as one sentence. */
void fixes_format(struct text *out, struct language language, const struct proposed_fix *fixes,
                  size_t count);

#endif
