#include "runtime/call.h"

_Static_assert((int)OPERATION_COUNT <= (int)SITE_CACHES, "each operation has a cache of sites");

const struct operation_facts operations[] = {
#define OPERATION(id, api, opens, traits) {api, H5I_##opens, (traits) | ANY_CALL},
#include "runtime/operations.def"
#undef OPERATION
};
