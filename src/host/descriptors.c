#include "host/descriptors.h"

#include "base/table.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    BATCH = 128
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
        memset(&set->bits[set->end / 64], 0, BATCH / 8);
        for (int i = 0; i < size; i++, set->end++) {
            uint64_t is_open = !(batch[i].revents & POLLNVAL);
            set->bits[set->end / 64] |= is_open << set->end % 64;
            set->count += (int)is_open;
        }
    }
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

/* Links are compared as text: following them could block on a dead file server. */
static bool has_open(int pid, const char *path, bool *writes)
{
    char name[32], target[PATH_MAX];
    struct stat link;
    bool found = false;

    snprintf(name, sizeof name, "/proc/%d/fd", pid);
    DIR *folder = opendir(name);
    for (const struct dirent *item; folder && !found && (item = readdir(folder));) {
        ssize_t length = readlinkat(dirfd(folder), item->d_name, target, sizeof target);
        found = length > 0 && (size_t)length == strlen(path) &&
                memcmp(target, path, (size_t)length) == 0;
        *writes = found && fstatat(dirfd(folder), item->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0 &&
                  link.st_mode & S_IWUSR;
    }
    if (folder)
        closedir(folder);
    return found;
}

/* Other users' descriptors are hidden, but their locks are listed:
 * "1: FLOCK  ADVISORY  WRITE 4711 fe:00:1234 0 EOF". */
static bool find_lock(const char *path, struct holder *holder)
{
    struct text locks = {0};
    struct stat status;
    char file[64];

    if (stat(path, &status) != 0)
        return false;
    snprintf(file, sizeof file, " %02x:%02x:%ju ", major(status.st_dev), minor(status.st_dev),
             (uintmax_t)status.st_ino);
    file_read("/proc/locks", 1 << 20, &locks);
    const char *start = text_string(&locks), *pid = strstr(start, file);
    while (pid && pid > start && pid[-1] != ' ')
        pid--;
    if (pid) {
        holder->pid = (int)strtol(pid, NULL, 10);
        holder->writes = pid - start > 6 && string_starts(pid - 6, "WRITE");
    }
    text_free(&locks);
    return holder->pid > 0;
}

bool holder_find(const char *path, struct holder *holder)
{
    char resolved[PATH_MAX];
    DIR *processes = realpath(path, resolved) ? opendir("/proc") : NULL;
    bool writes;

    *holder = (struct holder){0};
    for (const struct dirent *item; processes && (item = readdir(processes));) {
        int pid = (int)strtol(item->d_name, NULL, 10);
        bool is_settled = holder->pid && holder->pid != getpid() && holder->writes;
        if (pid > 0 && !is_settled && (pid != getpid() || !holder->pid) &&
            has_open(pid, resolved, &writes))
            *holder = (struct holder){pid, writes};
    }
    if (processes)
        closedir(processes);
    if (!holder->pid && !find_lock(path, holder))
        return false;
    process_look_up(holder->pid, &holder->facts);
    return true;
}
