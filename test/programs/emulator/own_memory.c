/* qemu-user lacks process_vm_readv. This reads the process's own memory through a pipe, which also
 * stops at a page that cannot be read. */
#define _GNU_SOURCE
#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGE = 4096
};

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t process_vm_readv(pid_t pid, const struct iovec *to, unsigned long to_count,
                         const struct iovec *from, unsigned long from_count, unsigned long flags)
{
    size_t done = 0;
    int ends[2];

    if (pid != getpid() || to_count != 1 || from_count != 1 || flags || pipe(ends) != 0)
        return -1;
    while (done < from->iov_len) {
        const char *at = (const char *)from->iov_base + done;
        size_t size = PAGE - (uintptr_t)at % PAGE;
        size = size < from->iov_len - done ? size : from->iov_len - done;
        if (write(ends[1], at, size) < 0 || read(ends[0], (char *)to->iov_base + done, size) < 0)
            break;
        done += size;
    }
    close(ends[0]);
    close(ends[1]);
    return done ? (ssize_t)done : -1;
}
