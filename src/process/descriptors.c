#include "process/descriptors.h"

#include "base/table.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BATCH = 64 /* a word of the set */
};

int descriptor_limit(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (int)smaller(limit.rlim_cur, INT_MAX) : INT_MAX;
}

/* poll marks the numbers that are not open, and needs no descriptor as /proc would. */
void descriptors_list(struct descriptor_set *set)
{
    struct pollfd batch[BATCH];
    int limit = (int)smaller((uint64_t)descriptor_limit(), MOST_DESCRIPTORS);

    set->count = set->end = 0;
    for (int before = -1; set->count > before && set->end < limit;) {
        int size = (int)smaller(BATCH, (uint64_t)(limit - set->end));
        before = set->count;
        for (int i = 0; i < size; i++)
            batch[i] = (struct pollfd){.fd = set->end + i};
        if (poll(batch, (nfds_t)size, 0) < 0)
            return;
        uint64_t open = 0;
        for (int i = 0; i < size; i++)
            if (RARELY(!(batch[i].revents & POLLNVAL)))
                open |= UINT64_C(1) << i;
        set->bits[set->end / BATCH] = open;
        set->count += __builtin_popcountll(open);
        set->end += size;
    }
}

int descriptor_next(const struct descriptor_set *set, int first)
{
    for (; first < set->end; first = (first | 63) + 1) {
        uint64_t rest = set->bits[first / 64] >> first % 64;
        if (rest)
            return first + __builtin_ctzll(rest);
    }
    return set->end;
}

int descriptor_lowest_free(void)
{
    int descriptor = open("/", O_PATH | O_CLOEXEC);

    if (descriptor < 0)
        return descriptor_limit();
    close(descriptor);
    return descriptor;
}

bool descriptor_identify(int descriptor, struct descriptor_identity *identity)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0)
        return false;
    *identity = (struct descriptor_identity){descriptor, status.st_dev, status.st_ino};
    return true;
}

bool descriptor_is_still(const struct descriptor_identity *identity)
{
    struct descriptor_identity now;

    return descriptor_identify(identity->descriptor, &now) && now.device == identity->device &&
           now.inode == identity->inode;
}

void descriptor_target(struct text *out, int descriptor)
{
    char link[32], target[PATH_MAX] = "something unknown";

    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, target, sizeof target - 1);
    if (length > 0)
        target[length] = '\0';
    text_append(out, target, target[0] == '/' ? strlen(target) : strcspn(target, ":"));
}

/* A folder has two links, and one more for each folder in it. */
bool descriptors_are_shared(void)
{
    struct stat threads;

    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink > 3;
}
