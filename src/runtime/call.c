#include "runtime/call.h"

#include "process/call_path.h"

_Static_assert((int)OPERATION_COUNT <= (int)FIRST_PUBLIC_HOOK,
               "each operation has its first guess at a stack");

const struct operation_facts operations[] = {
#define OPERATION(id, api, opens, traits) {api, H5I_##opens, traits},
#include "runtime/operations.def"
#undef OPERATION
};
