/* Each node has a file, on which its launchers hold a shared lock that no way of dying leaves
 * behind. A lock may mean nothing on other nodes, as under Lustre's localflock, so those go by the
 * file's time: launchers keep it fresh, and the last to leave sets it to zero. */
#include "cli/presence.h"

#include "base/clock.h"
#include "base/system.h"
#include "cli/run_folder.h"
#include "model/launcher.h"
#include "report/jobs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define REFRESH_AFTER (SILENCE_OF_THE_DEAD / 6)

static int node = -1;
static bool is_counted;
static uint64_t refreshed;

static int open_nodes(const struct run *run)
{
    return open_marker(run, "nodes", O_RDONLY | O_DIRECTORY);
}

/* Only a rank's first launcher takes the lock, and sets the rank's byte to say so. A script's next
 * command may be waiting in MPI_Init for rank 0, which therefore must not wait for it. */
static void join(const struct run *run)
{
    struct text path = marker_path(run, "nodes");
    char joined = 0;

    mkdir(text_string(&path), 0777);
    text_free(&path);
    int nodes = open_nodes(run);
    if (nodes < 0)
        return;
    node = openat(nodes, host_name(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    close(nodes);
    is_counted = pread(node, &joined, 1, launcher_rank()) >= 0 && !joined &&
                 write_quietly(node, "+", 1, launcher_rank()) == 0;
    if (is_counted)
        flock(node, LOCK_SH);
}

void presence_show(const struct run *run)
{
    if (run->per_rank && run->job.length && node < 0)
        join(run);
    if (is_counted && clock_wall() - refreshed >= REFRESH_AFTER)
        marker_set_time(node, refreshed = clock_wall());
}

/* False if the node has no launcher left, or its file system no locks. */
static bool leave_others_here(void)
{
    is_counted = false;
    flock(node, LOCK_UN);
    if (flock(node, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return true;
    marker_set_time(node, 0);
    flock(node, LOCK_UN);
    return false;
}

void presence_end(void)
{
    if (is_counted)
        leave_others_here();
}

/* NFS fetches a file's time anew only when the file is opened. */
static bool is_fresh(int nodes, const char *name)
{
    struct stat status;
    int other = openat(nodes, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (other < 0)
        return false;
    bool fresh = fstat(other, &status) == 0 && S_ISREG(status.st_mode) &&
                 clock_wall() < nanoseconds_of(status.st_mtim) + SILENCE_OF_THE_DEAD;
    close(other);
    return fresh;
}

bool others_are_present(const struct run *run)
{
    if (node < 0)
        return false;
    bool present = leave_others_here();
    DIR *nodes = present ? NULL : fdopendir(open_nodes(run));
    for (const struct dirent *item; nodes && !present && (item = readdir(nodes));)
        present = strcmp(item->d_name, host_name()) != 0 && is_fresh(dirfd(nodes), item->d_name);
    if (nodes)
        closedir(nodes);
    return present;
}
