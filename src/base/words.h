/* Numbers as people read them. Each function returns its string by value, so that it can stand
 * among printf's arguments: words_bytes(n).text lives until the end of the full expression. */
#ifndef H5SAN_BASE_WORDS_H
#define H5SAN_BASE_WORDS_H

#include <stdint.h>

enum {
    MAX_DIMS = 32
};

/* The same type as HDF5's hsize_t, which this layer cannot include. */
typedef uint64_t extent_t;
#define EXTENT_UNLIMITED UINT64_MAX

struct words {
    char text[32];
};

struct long_words {
    char text[MAX_DIMS * 23 + 8];
};

struct words words_number(uint64_t number);        /* 1572864 */
struct words words_bytes(uint64_t bytes);          /* 1.5 MiB */
struct words words_duration(uint64_t nanoseconds); /* 12 ms */

struct long_words words_shape(unsigned ndims, const extent_t *dimensions);  /* 10 x 6; scalar */
struct long_words words_point(unsigned ndims, const extent_t *coordinates); /* (3, 4); 3 */

/* The product of the dimensions; UINT64_MAX if it does not fit. */
uint64_t shape_elements(unsigned ndims, const extent_t *dimensions);
uint64_t saturating_product(uint64_t a, uint64_t b);
uint64_t saturating_sum(uint64_t a, uint64_t b);

#endif
