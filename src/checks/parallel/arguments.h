/* The arguments of a collective call that must agree between ranks. */
#ifndef H5SAN_CHECKS_PARALLEL_ARGUMENTS_H
#define H5SAN_CHECKS_PARALLEL_ARGUMENTS_H

#include "runtime/call.h"

/* Appends them in words, and returns a hash of the details that the words leave out. */
uint64_t arguments_describe(struct text *out, const struct call *call);

/* Whether those words name an object that has no path. */
bool arguments_use_stand_in(const struct call *call);

#endif
