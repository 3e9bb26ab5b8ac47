/* A place in the user's program. It owns its strings; any of them may be NULL. */
#ifndef H5SAN_MODEL_LOCATION_H
#define H5SAN_MODEL_LOCATION_H

#include "base/text.h"

struct location {
    char *module; /* the executable or library, for compiled code */
    char *build;  /* tells this build of the module from any other */
    uint64_t offset;
    char *file, *function;
    unsigned line;
    bool resolved; /* the module has been asked, whether or not it knew */
    bool rebuilt;  /* the module is gone or is another build, so it was not asked */
};

/* For NULL, a location of which nothing is known. */
const struct location *location_or_nowhere(const struct location *location);

/* "solver.c:88 in save_step", or as much as is known: "save_step (solver+0x1a2b)". */
void location_format(struct text *out, const struct location *location);

/* The same without the folder and the function, for use inside a sentence. */
void location_brief(struct text *out, const struct location *location);

/* Whether compiling with -g would have given a line. */
bool location_lacks_lines(const struct location *location);

/* Equal for two places that read the same. NULL is a place too. */
uint64_t location_hash(const struct location *location);
void location_release(struct location *location);

#define DEBUG_INFORMATION_HINT "compile with -g to see source lines"

#endif
