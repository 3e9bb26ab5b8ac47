/* The first few of some numbers, kept as they are. Putting one into words can cost as much as the
 * write of an attribute, and few of them are ever shown. */
#ifndef H5SAN_MODEL_FIRST_VALUES_H
#define H5SAN_MODEL_FIRST_VALUES_H

#include "base/number_hash.h"
#include "base/text.h"

enum {
    PREVIEW_VALUES = 6,
    PREVIEW_LENGTH = 60 /* no further value is shown once this many bytes are */
};

/* The places in an array, as records hold it. */
enum {
    /* Four bits for how many there are, 7 if more; then four for the `number_kind` of each. */
    VALUES_FORM,
    VALUES_FIRST, /* see number_bits */
    VALUES_MOST = VALUES_FIRST + PREVIEW_VALUES
};

/* To begin with, the form is 0. */
void first_values_add(uint64_t *values, const struct number_row *row);

/* How many places are in use. */
size_t first_values_length(const uint64_t *values);

/* Appends "1, 2.5, ...". */
void first_values_format(struct text *out, const uint64_t *values);

/* Appends all digits of a whole number, and otherwise as many as its type has. */
void value_format(struct text *out, long double value, bool is_single);

#endif
