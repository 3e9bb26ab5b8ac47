/* What the explainers of failed public calls share. */
#ifndef H5SAN_CHECKS_FAILURES_BLAME_H
#define H5SAN_CHECKS_FAILURES_BLAME_H

#include "runtime/call_findings.h"

/* The value of the call's argument at that position, or 0 if there is none. */
int64_t argument_value(const struct call *call, size_t index);
const void *argument_pointer(const struct call *call, size_t index);

/* Rates the last finding. It stays a note for a query and where HDF5's errors are silenced, since
 * the program may only be trying the call. */
void rate_unless_query(struct findings *out, const struct call *call, enum severity severity);

/* Adds a call-failed finding that names the argument at fault, and rates it so as an error. */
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
