#include "checks/parallel/requests.h"

#include "base/table.h"
#include "checks/parallel/wait_format.h"
#include "process/mpi.h"

enum {
    PLACES = 1024,
    PLACES_TRIED = 8
};

static struct request {
    uintptr_t handle;
    struct need need;
    bool is_send;
} requests[PLACES + PLACES_TRIED];

/* Receives, then sends. One that is lost track of stays counted. */
static size_t in_flight[2];

/* The place near that of `handle` which holds `content`, or NULL. */
static struct request *find(uintptr_t handle, uintptr_t content)
{
    struct request *first = &requests[hash_fold(handle, 0) % PLACES];

    for (struct request *request = first; handle && request < first + PLACES_TRIED; request++)
        if (request->handle == content)
            return request;
    return NULL;
}

/* Open MPI has one handle for all that complete at once. */
void request_started(uintptr_t handle, bool is_send, struct need need)
{
    struct request *request = find(handle, handle);

    if (request)
        in_flight[request->is_send]--;
    in_flight[is_send]++;
    if (request || (request = find(handle, 0)))
        *request = (struct request){handle, need, is_send};
}

void requests_lose_track(void)
{
    in_flight[false]++;
    in_flight[true]++;
}

unsigned requests_in_flight(void)
{
    return (in_flight[true] ? MAY_SEND : 0) | (in_flight[false] ? MAY_RECEIVE : 0);
}

struct need requests_before(struct mpi_call *call)
{
    const void *handles = mpi_pointer(call, call->function->requests);
    int count = call->function->count ? (int)mpi_word(call, call->function->count) : 1;
    struct need need = {0, NO_RANK};
    bool is_known = true;

    call->requests = count <= (int)LENGTH(call->few_requests)
                         ? call->few_requests
                         : malloc((size_t)count * sizeof *call->requests);
    call->request_count = handles && call->requests && count > 0 ? (size_t)count : 0;
    if (!call->requests)
        memset(requests, 0, sizeof requests);
    for (size_t i = 0; i < call->request_count; i++) {
        uintptr_t handle = call->requests[i] = mpi_handle_at(handles, i);
        const struct request *request = find(handle, handle);
        if (mpi_is_null_request(handle))
            continue;
        is_known &= request && request->need.peer != NO_RANK &&
                    (need.peer == NO_RANK || need.peer == request->need.peer);
        if (is_known)
            need = (struct need){need.bits | request->need.bits, request->need.peer};
    }
    return is_known ? need : (struct need){0, NO_RANK};
}

void requests_after(struct mpi_call *call)
{
    const void *handles = mpi_pointer(call, call->function->requests);

    for (size_t i = 0; i < call->request_count; i++) {
        uintptr_t handle = call->requests[i];
        struct request *request = mpi_handle_at(handles, i) != handle ? find(handle, handle) : NULL;
        if (!request)
            continue;
        in_flight[request->is_send] -= call->function->kind != MPI_KIND_FREE_REQUEST;
        request->handle = 0;
    }
    if (call->requests != call->few_requests)
        free(call->requests);
}
