/* What a wrapper does before and after it forwards a public call. It holds no lock. */
#ifndef H5SAN_RUNTIME_PUBLIC_ENVELOPE_H
#define H5SAN_RUNTIME_PUBLIC_ENVELOPE_H

#include "runtime/envelope.h"

void public_begin(enum function function, const uint64_t *words);
void public_end(enum function function, const uint64_t *words, uint64_t result);

/* The result may mean failure. `failures` is connector_failures from before the call, and `wanted`
 * is from checks_want. */
COLD void public_end_badly(enum function function, const uint64_t *words, uint64_t result,
                           uint64_t failures, unsigned wanted);

#endif
