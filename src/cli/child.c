#include "cli/child.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t watched;

static void block_signals(sigset_t *before)
{
    static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < LENGTH(passed_on); i++)
        sigaddset(&watched, passed_on[i]);
    sigprocmask(SIG_BLOCK, &watched, before);
}

int child_start(struct child *child, char **command)
{
    sigset_t before;
    int channel[2], error = 0;

    block_signals(&before);
    /* With SIGCHLD ignored, the command's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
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

    if (child->ended || waitpid(child->pid, &status, WNOHANG) != child->pid)
        return;
    child->ended = true;
    child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = child->fatal_signal ? 128 + child->fatal_signal : WEXITSTATUS(status);
}

void child_wait(struct child *child, uint64_t nanoseconds)
{
    struct timespec limit = timespec_of(nanoseconds);
    siginfo_t info;
    int received = sigtimedwait(&watched, &info, &limit);

    if (received > 0 && received != SIGCHLD) {
        child->signalled |= received != SIGUSR1 && received != SIGUSR2;
        /* What the terminal sends reaches the command too, and mpirun takes a second one badly. */
        if (!child->ended &&
            (info.si_code != SI_KERNEL || received == SIGHUP || received == SIGALRM))
            kill(child->pid, received);
    }
    reap(child);
}
