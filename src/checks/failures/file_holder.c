#include "checks/failures/file_holder.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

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
