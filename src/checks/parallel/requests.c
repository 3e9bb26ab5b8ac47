#include "checks/parallel/requests.h"

#include "base/table.h"
#include "checks/parallel/wait_format.h"
#include "process/mpi.h"

enum {
    PLACES = 1024,
    PLACES_TRIED = 8
};

/* A handle stays in its first place when its request ends, since MPI soon uses it again. */
static struct request {
    uintptr_t handle;
    struct need need;
    bool is_send, is_active, is_displaced;
} requests[PLACES + PLACES_TRIED];

/* Receives, then sends. One that is lost track of stays counted. */
static size_t in_flight[2];

static struct request *first_place(uintptr_t handle)
{
    return &requests[(handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) % PLACES];
}

static struct request *find(uintptr_t handle)
{
    struct request *request = first_place(handle);

    for (int left = PLACES_TRIED; RARELY(request->handle != handle); request++)
        if (!--left)
            return NULL;
    return request;
}

static struct request *find_room(uintptr_t handle)
{
    struct request *first = first_place(handle);

    for (struct request *request = first; request < first + PLACES_TRIED; request++)
        if (!request->is_active)
            return request;
    return NULL;
}

/* Open MPI has one handle for all that complete at once. */
void request_started(uintptr_t handle, bool is_send, struct need need)
{
    struct request *request = find(handle);

    if (request && request->is_active)
        in_flight[request->is_send]--;
    in_flight[is_send]++;
    if (request || (request = find_room(handle)))
        *request = (struct request){handle, need, is_send, true, request != first_place(handle)};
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

struct need requests_before(const struct mpi_call *call)
{
    struct awaited *awaited = call->awaited;
    const void *handles = mpi_pointer(call, call->function->requests);
    int count = call->function->count ? (int)mpi_word(call, call->function->count) : 1;
    struct need need = {0, NO_RANK};
    bool is_known = true;

    awaited->items = awaited->few;
    if (RARELY(count > FEW_AWAITED) &&
        !(awaited->items = malloc((size_t)count * sizeof(struct request *))))
        memset(requests, 0, sizeof requests);
    awaited->count = handles && awaited->items && count > 0 ? (size_t)count : 0;
    for (size_t i = 0; i < awaited->count; i++) {
        uintptr_t handle = mpi_handle_at(handles, i);
        struct request *request = mpi_is_null_request(handle) ? NULL : find(handle);
        awaited->items[i] = request && request->is_active ? request : NULL;
        if (!awaited->items[i]) {
            is_known &= mpi_is_null_request(handle);
            continue;
        }
        is_known &= request->need.peer != NO_RANK &&
                    (need.peer == NO_RANK || need.peer == request->need.peer);
        need = (struct need){need.bits | request->need.bits, request->need.peer};
    }
    return is_known ? need : (struct need){0, NO_RANK};
}

void requests_after(const struct mpi_call *call)
{
    struct awaited *awaited = call->awaited;
    const void *handles = mpi_pointer(call, call->function->requests);

    for (size_t i = 0; i < awaited->count; i++) {
        struct request *request = awaited->items[i];
        if (!request || !request->is_active || request->handle == mpi_handle_at(handles, i))
            continue;
        in_flight[request->is_send] -= call->function->kind != MPI_KIND_FREE_REQUEST;
        request->is_active = false;
        if (RARELY(request->is_displaced))
            request->handle = 0;
    }
    if (RARELY(awaited->items != awaited->few))
        free(awaited->items);
}
