/* A call of one of HDF5's public functions, seen above the connector. Some bypass h5san: the one
 * that loads it, and those through a function's address. */
#ifndef H5SAN_RUNTIME_PUBLIC_CALL_H
#define H5SAN_RUNTIME_PUBLIC_CALL_H

#include "process/site.h"

enum function {
#define FUNCTION(name, words, result, parameters) CALLED_##name,
#include "runtime/functions.def"
#undef FUNCTION
    FUNCTION_COUNT
};

struct function_facts {
    const char *name;
    const char *parameters; /* "space_id:id dims:sizes" */
    bool returns_id;
};

extern const struct function_facts functions[FUNCTION_COUNT];

struct public_call {
    enum function function;
    const uint64_t
        *words; /* the arguments but for reals; a narrow one has noise in its upper half */
    int64_t result;
    bool failed;
    struct site *site; /* ask public_site */
    uint64_t cause;    /* of its failure, if that was quick to tell; or 0 */
};

struct argument {
    char name[40];
    enum {
        ARGUMENT_ID,
        ARGUMENT_INT,
        ARGUMENT_UNSIGNED,
        ARGUMENT_SIZE,
        ARGUMENT_FLAG,
        ARGUMENT_TEXT,
        ARGUMENT_SIZES,
        ARGUMENT_POINTER,
        ARGUMENT_TOKEN,
        ARGUMENT_REAL
    } kind;
    int64_t value; /* 0 for a real */
};

/* False past the last one. Too slow for calls that succeed. */
bool public_argument(const struct public_call *call, size_t index, struct argument *argument);

/* A hash of the numbers among the arguments. Ids differ from one round of a loop to the next, so
 * only their kinds count. Needs the lock. */
uint64_t public_arguments_hash(const struct public_call *call);

/* Finds the call's stack when it is first asked. Needs the lock. */
struct site *public_site(struct public_call *call);

#endif
