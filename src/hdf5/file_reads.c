#include "hdf5/file_reads.h"

#include "process/host.h"

#include <string.h>
#include <unistd.h>

struct file_read latest_reads[2];

static ssize_t (*real_pread)(int, void *, size_t, off_t);
/* MPI's handles are pointers or ints. Either fits a uintptr_t. */
static int (*real_read_at)(uintptr_t, long long, void *, int, uintptr_t, void *);

static void note_read(struct file_read read)
{
    latest_reads[1] = latest_reads[0];
    latest_reads[0] = read;
}

static ssize_t watch_pread(int descriptor, void *buffer, size_t size, off_t offset)
{
    note_read((struct file_read){(uint64_t)offset, size, descriptor});
    return real_pread(descriptor, buffer, size, offset);
}

static int watch_read_at(uintptr_t file, long long offset, void *buffer, int count, uintptr_t type,
                         void *status)
{
    note_read((struct file_read){(uint64_t)offset, (uint64_t)count, READ_THROUGH_MPI});
    return real_read_at(file, offset, buffer, count, type, status);
}

static bool wants(const char *name, const struct module *caller)
{
    return host_is(caller) && (strcmp(name, "pread") == 0 || strcmp(name, "pread64") == 0 ||
                               strcmp(name, "MPI_File_read_at") == 0);
}

static any_function *wrap(const char *name, void *target)
{
    bool is_mpi = name[0] == 'M';

    if (is_mpi ? !!real_read_at : !!real_pread)
        return NULL;
    memcpy(is_mpi ? (void *)&real_read_at : (void *)&real_pread, &target, sizeof target);
    return is_mpi ? (any_function *)watch_read_at : (any_function *)watch_pread;
}

struct redirection file_reads = {wants, wrap, host_is};
