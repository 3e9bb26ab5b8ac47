#include "hdf5/file_reads.h"

#include "process/host.h"

#include <string.h>
#include <unistd.h>

struct file_read latest_reads[2];

static ssize_t (*real_pread)(int, void *, size_t, off_t);

static ssize_t watch_pread(int descriptor, void *buffer, size_t size, off_t offset)
{
    latest_reads[1] = latest_reads[0];
    latest_reads[0] = (struct file_read){(uint64_t)offset, size, descriptor};
    return real_pread(descriptor, buffer, size, offset);
}

static bool wants(const char *name, const struct module *caller)
{
    return caller->start == host.module.start &&
           (strcmp(name, "pread") == 0 || strcmp(name, "pread64") == 0);
}

static any_function *wrap(const char *name, void *target)
{
    (void)name;
    if (real_pread)
        return NULL;
    memcpy(&real_pread, &target, sizeof target);
    return (any_function *)watch_pread;
}

struct redirection file_reads = {wants, wrap};
