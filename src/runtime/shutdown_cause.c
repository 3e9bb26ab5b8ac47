#include "runtime/shutdown_cause.h"

#include "runtime/call.h"

enum closer shutdown_cause(struct site **site)
{
    *site = site_find(OPERATION_PUBLIC);
    const struct stack *stack = (*site)->location.stack;

    if (!string_compare((*site)->api, "H5close"))
        return CLOSER_H5CLOSE;
    for (size_t i = 0; stack && i < stack->depth; i++)
        if (stack->frames[i]->module &&
            string_starts(path_base(stack->frames[i]->module), "libmpi"))
            return CLOSER_MPI_FINALIZE;
    return CLOSER_EXIT;
}
