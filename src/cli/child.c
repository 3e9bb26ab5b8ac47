#include "cli/child.h"

#include "base/clock.h"
#include "base/system.h"
#include "cli/endings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KILL_ROUNDS = 5
};

static sigset_t watched;
static bool adopts_orphans;

static void block_signals(sigset_t *before)
{
    static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGIO);
    for (size_t i = 0; i < LENGTH(passed_on); i++)
        sigaddset(&watched, passed_on[i]);
    sigprocmask(SIG_BLOCK, &watched, before);
}

/* Orphans of the job then become our children, where child_stop finds them. A shell can hand us
 * children of its own, as in `2> >(tee log)`, and orphans could not be told from those. */
static void adopt_orphans(void)
{
    siginfo_t info;

    adopts_orphans = waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 && errno == ECHILD &&
                     prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

int child_start(struct child *child, char **command)
{
    sigset_t before;
    int channel[2], error = 0;

    block_signals(&before);
    endings_ask_for_signal();
    /* With SIGCHLD ignored, the command's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    adopt_orphans();
    if (pipe2(channel, O_CLOEXEC) != 0)
        return errno;
    *child = (struct child){.pid = fork()};
    if (child->pid == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(command[0], command);
        error = errno;
        _exit(write(channel[1], &error, sizeof error) < 0);
    }
    if (child->pid < 0)
        error = errno;
    close(channel[1]);
    if (read(channel[0], &error, sizeof error) > 0)
        waitpid(child->pid, NULL, 0);
    close(channel[0]);
    return error;
}

static void reap(struct child *child)
{
    int status;

    for (int pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        endings_add(pid, status);
        if (child->ended || pid != child->pid)
            continue;
        child->ended = true;
        child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        child->status = child->fatal_signal ? 128 + child->fatal_signal : WEXITSTATUS(status);
    }
}

void child_wait(struct child *child, uint64_t nanoseconds)
{
    uint64_t end = clock_steady() + nanoseconds;
    siginfo_t info;
    int received;

    do {
        struct timespec limit = timespec_of(end - smaller(end, clock_steady()));
        received = sigtimedwait(&watched, &info, &limit);
        endings_collect();
    } while (received == SIGIO && clock_steady() < end);
    if (received > 0 && received != SIGCHLD && received != SIGIO) {
        child->signalled |= received != SIGUSR1 && received != SIGUSR2;
        /* What the terminal sends reaches the command too, and mpirun takes a second one badly. */
        if (!child->ended &&
            (info.si_code != SI_KERNEL || received == SIGHUP || received == SIGALRM))
            kill(child->pid, received);
    }
    reap(child);
}

/* A pid alone could by now be someone else's. */
struct victim {
    struct entry entry;
    uint64_t birth;
};

static void add_victim(struct entry **victims, uint64_t pid, uint64_t birth)
{
    ((struct victim *)must(table_get(victims, pid, sizeof(struct victim))))->birth = birth;
}

static bool is_alive(const struct victim *victim)
{
    struct process_facts facts;

    return victim && process_look_up((int)victim->entry.key, &facts) &&
           facts.birth == victim->birth;
}

static void add_descendants(struct entry **victims)
{
    for (size_t before = 0; before != table_count(*victims);) {
        DIR *processes = opendir("/proc");
        before = table_count(*victims);
        for (const struct dirent *item; processes && (item = readdir(processes));) {
            struct process_facts facts;
            int pid = (int)strtol(item->d_name, NULL, 10);
            if (pid > 0 && process_look_up(pid, &facts) &&
                ((adopts_orphans && facts.parent == getpid()) ||
                 is_alive(table_find(*victims, (uint64_t)facts.parent))))
                add_victim(victims, (uint64_t)pid, facts.birth);
        }
        if (processes)
            closedir(processes);
    }
}

/* Returns how many are still there; signal 0 only counts them. */
static size_t signal_victims(const struct entry *victims, int signal_number)
{
    size_t alive = 0;

    for (const struct victim *victim = (const void *)victims; victim; victim = table_next(victim))
        if (is_alive(victim))
            alive += kill((int)victim->entry.key, signal_number) == 0;
    return alive;
}

static void await_victims(struct child *child, const struct entry *victims, uint64_t patience)
{
    for (uint64_t start = clock_steady();
         signal_victims(victims, 0) && clock_steady() - start < patience;)
        child_wait(child, 20 * MILLISECOND);
    reap(child);
}

static struct entry *find_victims(const struct child *child)
{
    struct entry *victims = NULL;
    struct process_facts facts;

    if (!child->ended && process_look_up(child->pid, &facts))
        add_victim(&victims, (uint64_t)child->pid, facts.birth);
    add_descendants(&victims);
    return victims;
}

void child_suspend(struct child *child, uint64_t nanoseconds)
{
    struct entry *victims = find_victims(child);

    signal_victims(victims, SIGSTOP);
    await_victims(child, victims, nanoseconds);
    table_free(&victims, NULL);
}

void child_stop(struct child *child)
{
    struct entry *victims = find_victims(child);

    /* The first signal lets a launcher end the ranks on other nodes. */
    signal_victims(victims, SIGTERM);
    signal_victims(victims, SIGCONT);
    await_victims(child, victims, 5 * SECOND);
    /* A script may start its next command until the moment it is killed. */
    for (int round = 0; round < KILL_ROUNDS; round++) {
        add_descendants(&victims);
        if (!signal_victims(victims, SIGKILL))
            break;
        await_victims(child, victims, SECOND);
    }
    reap(child);
    table_free(&victims, NULL);
}
