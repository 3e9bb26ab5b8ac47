/* The kinds of ids, and which of them HDF5's functions take and return. */
#ifndef H5SAN_CHECKS_IDS_KINDS_H
#define H5SAN_CHECKS_IDS_KINDS_H

#include "hdf5/binding.h"

/* Sets of HDF5's own kinds. */
#define KIND(name) (1U << H5I_##name)
enum {
    OBJECT_KINDS = KIND(GROUP) | KIND(DATASET) | KIND(DATATYPE) | KIND(MAP),
    LOCATION_KINDS = OBJECT_KINDS | KIND(FILE) | KIND(ATTR),
    LIST_KINDS = KIND(GENPROP_LST) | KIND(GENPROP_CLS)
};

static inline bool kind_is_in(H5I_type_t kind, unsigned set)
{
    return kind > 0 && kind < H5I_NTYPES && set >> kind & 1;
}

struct kind_words {
    const char *article, *noun;
    const char *closer; /* the function */
};

struct kind_words kind_words(H5I_type_t kind);

/* "a dataset"; NULL for the empty set. */
const char *kinds_phrase(unsigned set);

/* The empty set if any kind may do. */
unsigned kinds_taken(const char *function, const char *parameter);
unsigned kinds_returned(const char *function);

/* Whether 0 is a constant there, such as H5P_DEFAULT or H5S_ALL. */
bool takes_zero(const char *function, unsigned taken);

#endif
