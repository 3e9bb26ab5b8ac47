/* Variables, from debug information and symbol tables. All that these return lasts until
 * symbol_release, and variables_release must be called before they are used again. */
#ifndef H5SAN_SYMBOL_VARIABLES_H
#define H5SAN_SYMBOL_VARIABLES_H

#include "model/location.h"
#include "symbol/libdw.h"

enum {
    REGISTER_COUNT = 32
};

struct variable {
    Dwarf_Die type;
    const char *name;
    unsigned line;
    const struct location *frame; /* the call that its function is in; NULL for a static one */
    bool in_scope, is_parameter;
    Dwarf_Op *where;
    size_t steps;
    uint64_t address; /* of a static one, in its module */
};

struct variables {
    struct variable *items;
    size_t count;
    Dwarf_Op base; /* of the frame */
};

/* Those on the stack or in registers, of a frame's function and those inlined into it. */
const struct variables *variables_of_frame(const struct location *frame);

/* One call of a function. A register is 0 if its value is not known. */
struct activation {
    uint64_t top;
    const uint64_t *registers;
};

enum whereabouts_kind {
    IS_UNKNOWN,
    LIES_AT,     /* the number is its address */
    LIES_BEHIND, /* the address of a word that holds its address */
    HAS_VALUE    /* its value */
};

enum whereabouts_kind variable_locate(const struct variables *all, const struct variable *variable,
                                      const struct activation *activation, uint64_t *number);

struct static_object {
    const char *symbol;
    uint64_t start, size;
    const struct variable *variables; /* several in a common block or an equivalence */
    size_t count;
};

/* The object at that offset of a module. */
bool static_object_at(const char *path, const char *build, uint64_t offset,
                      struct static_object *object);

void variables_release(void);

#endif
