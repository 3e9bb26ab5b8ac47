#include "hooks/api/hdf5_messages.h"

#include "checks/parallel/collective_calls.h"
#include "process/host.h"
#include "runtime/envelope.h"

/* MPI's handles are pointers or ints. Either fits a uintptr_t. */
static int (*real_duplicate)(uintptr_t, void *);
static int (*real_broadcast)(void *, int, uintptr_t, int, uintptr_t);

static int duplicate(uintptr_t communicator, void *copy)
{
    struct call call = {OPERATION_COMMUNICATOR_COPY, .data = &communicator};

    if (collective_is_under_way())
        return real_duplicate(communicator, copy);
    call_begin(&call);
    int status = real_duplicate(communicator, copy);
    call_end(&call, 0);
    return status;
}

static int broadcast(void *buffer, int count, uintptr_t type, int root, uintptr_t communicator)
{
    struct call call = {OPERATION_METADATA_BROADCAST, .data = &communicator, .number = count};

    if (collective_is_under_way() || !shared_file_count())
        return real_broadcast(buffer, count, type, root, communicator);
    call_begin(&call);
    int status = real_broadcast(buffer, count, type, root, communicator);
    call_end(&call, 0);
    return status;
}

static bool wants(const char *name, const struct module *caller)
{
    return host_is(caller) && (strcmp(name, "MPI_Comm_dup") == 0 || strcmp(name, "MPI_Bcast") == 0);
}

static any_function *wrap(const char *name, void *target)
{
    bool duplicates = strcmp(name, "MPI_Comm_dup") == 0;

    if (duplicates ? !!real_duplicate : !!real_broadcast)
        return NULL;
    memcpy(duplicates ? (void *)&real_duplicate : (void *)&real_broadcast, &target, sizeof target);
    return duplicates ? (any_function *)duplicate : (any_function *)broadcast;
}

struct redirection hdf5_messages = {wants, wrap, host_is};
