/* A hash of a row of numbers as some C type would hold them. All NaNs count as one. */
#ifndef H5SAN_BASE_NUMBER_HASH_H
#define H5SAN_BASE_NUMBER_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The C types. Records hold these numbers. */
enum number_kind {
    NUMBER_OTHER,
    NUMBER_FLOAT,
    NUMBER_DOUBLE,
    NUMBER_INT8,
    NUMBER_INT16,
    NUMBER_INT32,
    NUMBER_INT64,
    NUMBER_UINT8,
    NUMBER_UINT16,
    NUMBER_UINT32,
    NUMBER_UINT64
};

struct number_row {
    enum number_kind kind;
    const char *first;
    size_t count, stride;
    /* For NUMBER_OTHER. */
    long double (*read)(const void *type, const void *number);
    const void *type;
};

/* Of each of the first numbers, a float's bits or the integer widened; and what those stand for. */
void number_bits(uint64_t *restrict bits, const struct number_row *row, size_t count);
long double number_value(enum number_kind kind, uint64_t bits);

/* Rounds and clamps as HDF5 does, except that NUMBER_DOUBLE keeps all numbers apart. It computes
 * with floats only if the two kinds differ. */
uint64_t number_hash(uint64_t seed, const struct number_row *row, enum number_kind as);

#endif
