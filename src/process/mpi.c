#include "process/mpi.h"

#include "base/system.h"
#include "base/table.h"
#include "process/host.h"
#include "process/siblings.h"

#include <dlfcn.h>

/* Open MPI's handles are pointers and MPICH's are ints. Either fits a register of this type. */
typedef uintptr_t handle;

enum {
    MPICH_COMM_WORLD = 0x44000000,
    MPICH_COMM_SELF = 0x44000001,
    MPICH_COMM_NULL = 0x04000000,
    MPICH_DATATYPE_NULL = 0x0c000000,
    MPICH_REQUEST_NULL = 0x2c000000,
    THREAD_MULTIPLE = 3,
    COMPARED_CONGRUENT = 1 /* MPI_IDENT is 0 and MPI_CONGRUENT 1 in both */
};

static struct {
    bool tried, known, is_taken, handles_are_ints;
    handle world, self, null, null_request, null_type;
    int (*thread_level)(int *), (*is_inter)(handle, int *), (*type_size)(handle, int *);
    int (*initialized)(int *), (*finalized)(int *);
    int (*rank)(handle, int *), (*size)(handle, int *), (*compare)(handle, handle, int *);
    int (*group)(handle, handle *), (*group_free)(handle *);
    int (*file_group)(void *, handle *), (*group_size)(handle, int *);
    int (*translate)(handle, int, const int *, handle, int *);
    int (*create_key)(int (*)(handle, int, void *, void *, void *, int *),
                      int (*)(handle, int, void *, void *), int *, void *);
    int (*set_attribute)(handle, int, void *);
    void (*at_finalize)(void);
} mpi;

static void *library_variable(const char *name)
{
    return variable_of(host.handle, name, "PMPI_Initialized");
}

static bool library_load(const char *name, void *slot)
{
    return address_load(host.handle, name, slot);
}

COLD static bool load(void)
{
    mpi.world = (handle)library_variable("ompi_mpi_comm_world");
    mpi.self = (handle)library_variable("ompi_mpi_comm_self");
    mpi.null = (handle)library_variable("ompi_mpi_comm_null");
    mpi.null_request = (handle)library_variable("ompi_request_null");
    mpi.null_type = (handle)library_variable("ompi_mpi_datatype_null");
    mpi.handles_are_ints = !dlsym(host.handle, "ompi_mpi_comm_world");
    if (mpi.handles_are_ints) {
        if (!dlsym(host.handle, "MPIR_Dup_fn") || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
            return false;
        mpi.world = MPICH_COMM_WORLD;
        mpi.self = MPICH_COMM_SELF;
        mpi.null = MPICH_COMM_NULL;
        mpi.null_request = MPICH_REQUEST_NULL;
        mpi.null_type = MPICH_DATATYPE_NULL;
    }
    return library_load("PMPI_Initialized", &mpi.initialized) &&
           library_load("PMPI_Finalized", &mpi.finalized) &&
           library_load("PMPI_Comm_create_keyval", &mpi.create_key) &&
           library_load("PMPI_Comm_set_attr", &mpi.set_attribute) &&
           library_load("PMPI_Query_thread", &mpi.thread_level) &&
           library_load("PMPI_Comm_test_inter", &mpi.is_inter) &&
           library_load("PMPI_Type_size", &mpi.type_size) &&
           library_load("PMPI_Comm_rank", &mpi.rank) && library_load("PMPI_Comm_size", &mpi.size) &&
           library_load("PMPI_Comm_compare", &mpi.compare) &&
           library_load("PMPI_Comm_group", &mpi.group) &&
           library_load("PMPI_File_get_group", &mpi.file_group) &&
           library_load("PMPI_Group_size", &mpi.group_size) &&
           library_load("PMPI_Group_free", &mpi.group_free) &&
           library_load("PMPI_Group_translate_ranks", &mpi.translate);
}

bool mpi_is_known(void)
{
    if (!mpi.tried)
        mpi.known = load() && !(mpi.is_taken = atomic_exchange(&siblings->mpi_is_taken, true));
    mpi.tried = true;
    return mpi.known;
}

bool mpi_is_taken(void)
{
    return !mpi_is_known() && mpi.is_taken;
}

bool mpi_world(int *rank, int *size)
{
    int started = 0, ended = 0;

    return mpi_is_known() && mpi.initialized(&started) == 0 && started &&
           mpi.finalized(&ended) == 0 && !ended && mpi.rank(mpi.world, rank) == 0 &&
           mpi.size(mpi.world, size) == 0;
}

static int compare_ranks(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Frees the group. */
static bool add_group(handle group, struct ranks *members)
{
    handle world = 0;
    int size = 0,
        *ranks = mpi.group_size(group, &size) == 0 ? calloc(size, 2 * sizeof *ranks) : NULL;

    for (int i = 0; ranks && i < size; i++)
        ranks[size + i] = i;
    bool known = ranks && mpi.group(mpi.world, &world) == 0 &&
                 mpi.translate(group, size, ranks + size, world, ranks) == 0;
    if (known)
        array_sort(ranks, (size_t)size, sizeof *ranks, compare_ranks);
    for (int i = 0; known && i < size; i++)
        known = ranks[i] >= 0 && ranks_add(members, ranks[i]);
    if (world)
        mpi.group_free(&world);
    mpi.group_free(&group);
    free(ranks);
    return known;
}

bool mpi_file_members(void *file, struct ranks *members)
{
    handle group = 0;

    return mpi_is_known() && mpi.file_group(file, &group) == 0 && add_group(group, members);
}

bool mpi_members(uintptr_t communicator, struct ranks *members)
{
    int rank, size, likeness;

    if (!mpi_world(&rank, &size))
        return false;
    if (mpi.handles_are_ints)
        communicator &= UINT32_MAX;
    if (!communicator || communicator == mpi.null ||
        mpi.compare(communicator, mpi.world, &likeness) != 0)
        return false;
    if (likeness <= COMPARED_CONGRUENT) {
        if (!ranks_add(members, 0))
            return false;
        members->runs[0].last = size - 1;
        return true;
    }
    handle group = 0;
    return mpi.group(communicator, &group) == 0 && add_group(group, members);
}

uintptr_t mpi_or_world(uintptr_t communicator)
{
    return mpi_is_known() && communicator == mpi.null ? mpi.world : communicator;
}

static int never_copy(handle communicator, int key, void *state, void *in, void *out, int *copied)
{
    (void)communicator, (void)key, (void)state, (void)in, (void)out;
    return *copied = 0;
}

static int on_delete(handle communicator, int key, void *value, void *state)
{
    (void)communicator, (void)key, (void)value, (void)state;
    mpi.at_finalize();
    return 0;
}

void mpi_at_finalize(void (*function)(void))
{
    int key;

    if (!mpi.at_finalize && mpi.create_key(never_copy, on_delete, &key, NULL) == 0)
        mpi.set_attribute(mpi.self, key, NULL);
    mpi.at_finalize = function;
}

bool mpi_is_module(const struct module *module)
{
    uintptr_t code = (uintptr_t)mpi.initialized;

    return (code >= module->start && code < module->end) ||
           string_starts(path_base(module->path), "mca_");
}

bool mpi_is_world(uintptr_t communicator)
{
    return communicator == mpi.world;
}

uintptr_t mpi_handle(uint64_t word)
{
    return mpi.handles_are_ints ? (uint32_t)word : (uintptr_t)word;
}

uintptr_t mpi_handle_at(const void *handles, size_t index)
{
    return mpi.handles_are_ints ? ((const uint32_t *)handles)[index]
                                : ((const uintptr_t *)handles)[index];
}

bool mpi_is_null_request(uintptr_t request)
{
    return request == mpi.null_request;
}

bool mpi_allows_threads(void)
{
    int level;

    return mpi.thread_level(&level) != 0 || level == THREAD_MULTIPLE;
}

uint64_t mpi_type_size(uint64_t type)
{
    int size;

    type = mpi_handle(type);
    return type && type != mpi.null_type && mpi.type_size(type, &size) == 0 && size > 0
               ? (uint64_t)size
               : 0;
}

bool mpi_describe(uintptr_t communicator, struct communicator *out)
{
    handle group = 0, world = 0;
    int rank, size, is_inter, likeness;

    if (!mpi_world(&rank, &size) || !communicator || communicator == mpi.null ||
        mpi.is_inter(communicator, &is_inter) != 0 || is_inter ||
        mpi.size(communicator, &out->size) != 0 ||
        mpi.compare(communicator, mpi.world, &likeness) != 0)
        return false;
    if (likeness <= COMPARED_CONGRUENT)
        return true;
    int *ranks = out->world_ranks = calloc((size_t)out->size, 2 * sizeof *ranks);
    for (int i = 0; ranks && i < out->size; i++)
        ranks[out->size + i] = i;
    bool known = ranks && mpi.group(communicator, &group) == 0 &&
                 mpi.group(mpi.world, &world) == 0 &&
                 mpi.translate(group, out->size, ranks + out->size, world, ranks) == 0;
    if (world)
        mpi.group_free(&world);
    if (group)
        mpi.group_free(&group);
    return known;
}
