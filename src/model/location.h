/* A place in the program, and the stack that led to it. */
#ifndef H5SAN_MODEL_LOCATION_H
#define H5SAN_MODEL_LOCATION_H

#include "base/text.h"

/* A frame owns its strings, any of which may be NULL. The place of a call is a copy of one of its
 * stack's frames, and borrows them. */
struct location {
    char *module; /* the executable or library, for compiled code */
    char *build;  /* tells this build of the module from any other */
    uint64_t offset;
    char *file, *function;
    char *qualified; /* the function with its class or module, if that says more */
    unsigned line;
    bool resolved;                 /* the module has been asked, whether or not it knew */
    bool rebuilt;                  /* the module is gone or is another build, so it was not asked */
    bool is_library;               /* it is not the user's own code */
    struct location *inlined_into; /* the next frame outwards, if that has the same address */
    struct stack *stack;           /* of a call's place; NULL in a frame */
};

struct stack {
    /* The first frame outside HDF5, netCDF and the best-known Python packages. Suppressions and
     * fingerprints go by this as well as by the user's frame. */
    struct location *call_site;
    const char *libraries; /* that option's value */
    uint64_t hash;         /* see stack_hash */
    bool has_users;        /* whether any frame is the user's; if not, the place is the call site */
    size_t depth;
    struct location *frames[]; /* innermost first, from HDF5's caller on, without inlined ones */
};

/* Gives `place` a stack of these frames, and settles it. False if memory ran out. */
bool place_make(struct location *place, struct location *const *frames, size_t depth,
                struct location *call_site, const char *libraries);

/* Makes the place the user's innermost frame, by what is known of the frames now. One that has a
 * source line comes before one that has none. */
void place_settle(struct location *place);

/* Fixes the place's stack_hash. */
void place_identify(struct location *place);

/* Goes through all frames of a place, inlined ones too, innermost first:
 *     for (struct stack_walk walk = {location}; stack_next(&walk);) use(walk.frame); */
struct stack_walk {
    const struct location *place, *frame;
    size_t next;
};

bool stack_next(struct stack_walk *walk);

/* Equal for two calls that the same lines of the user's led to. NULL has one too. */
uint64_t stack_hash(const struct location *location);

/* Never NULL. */
const struct location *call_site_of(const struct location *location);

/* For NULL, a location of which nothing is known. */
const struct location *location_or_nowhere(const struct location *location);

/* "solver.c:88 in save_step", or as much as is known: "save_step (solver+0x1a2b)". */
void location_format(struct text *out, const struct location *location);

/* The same without the folder and the function, for use inside a sentence. */
void location_brief(struct text *out, const struct location *location);

/* The same with the user's next few frames: "io.c:12 (from main.c:30)". */
void location_with_callers(struct text *out, const struct location *place);

/* Like stack_next, but only through the user's frames outside the place's own. */
bool stack_next_caller(struct stack_walk *walk);

/* Whether compiling with -g would have given a line. */
bool location_lacks_lines(const struct location *location);

/* Equal for two places that read the same, whatever their stacks. NULL is a place too. */
uint64_t location_hash(const struct location *location);

/* Frees a frame's strings and the frames that it is inlined into, or a place's stack. */
void location_release(struct location *location);

#endif
