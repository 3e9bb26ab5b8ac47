/* What the explainers of failed public calls share. */
#ifndef H5SAN_CHECKS_FAILURES_BLAME_H
#define H5SAN_CHECKS_FAILURES_BLAME_H

#include "runtime/call_findings.h"

/* The value of the call's argument at that position, or 0 if there is none. */
int64_t argument_value(const struct call *call, size_t index);
const void *argument_pointer(const struct call *call, size_t index);

/* Adds a call-failed finding that names the argument at fault. It is an error, unless the program
 * has silenced HDF5's errors. */
struct finding *argument_fault(struct findings *out, const char *variant, const struct call *call,
                               const char *format, ...) PRINTF_LIKE(4);

/* Blames a number of dimensions that is not from `least` to 32. */
bool blame_ndims(struct findings *out, const struct call *call, int64_t ndims, int least);

/* Blames a NULL array, or else its first 0. */
bool blame_zero(struct findings *out, const struct call *call, const char *name, unsigned ndims,
                const extent_t *sizes);

/* "float64", "compound {id: int32}"; a long one is cut. */
struct long_words type_words(hid_t type);

/* "dataset create"; empty for an id that is no class of lists. */
struct words class_words(hid_t list_class);

#endif
