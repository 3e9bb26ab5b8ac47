#include "base/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int file_read(const char *path, size_t limit, struct text *content)
{
    char block[4096];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), error = 0;

    if (descriptor < 0)
        return errno;
    for (ssize_t got; !error && (got = read(descriptor, block, sizeof block)) != 0;) {
        if (got < 0) {
            error = errno == EINTR ? 0 : errno;
            continue;
        }
        text_append(content, block, (size_t)got);
        if (content->failed || content->length > limit)
            error = content->failed ? ENOMEM : EFBIG;
    }
    close(descriptor);
    return error;
}

static int write_all(int descriptor, const char *data, size_t length, int64_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t wrote = offset < 0 ? write(descriptor, data + done, length - done)
                                   : pwrite(descriptor, data + done, length - done,
                                            (off_t)(offset + (int64_t)done));
        if (wrote < 0 && errno != EINTR)
            return errno;
        done += wrote < 0 ? 0 : (size_t)wrote;
    }
    return 0;
}

int write_quietly(int descriptor, const void *data, size_t length, int64_t offset)
{
    sigset_t fatal, before;

    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int error = write_all(descriptor, data, length, offset);
    if (error == EPIPE || error == EFBIG) {
        sigdelset(&fatal, error == EPIPE ? SIGXFSZ : SIGPIPE);
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int folder_create(const char *path)
{
    char partial[PATH_MAX];
    struct stat status;
    size_t length = strlen(path);

    if (length >= sizeof partial)
        return ENAMETOOLONG;
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        if (stat(partial, &status) != 0 && mkdir(partial, 0777) != 0 && errno != EEXIST)
            return errno;
    }
    if (stat(path, &status) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

void path_absolute(struct text *out, const char *path)
{
    char here[PATH_MAX];

    if (path[0] != '/' && getcwd(here, sizeof here))
        text_format(out, "%s/", here);
    text_add(out, path);
}

bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0;
}

bool address_load(void *library, const char *name, void *slot)
{
    void *address = dlsym(library, name);

    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

/* The command stands in parentheses and may hold anything; numbered fields follow it. */
static bool parse_stat(const char *line, struct process_facts *facts)
{
    const char *open = strchr(line, '('), *field = strrchr(line, ')');

    if (!open || !field || field < open || !field[1] || field[2] == 'Z')
        return false;
    snprintf(facts->command, sizeof facts->command, "%.*s", (int)(field - open - 1), open + 1);
    for (int number = 3; number <= 22 && (field = strchr(field + 1, ' ')); number++) {
        if (number == 4)
            facts->parent = (int)strtol(field, NULL, 10);
        if (number == 22)
            facts->birth = strtoull(field, NULL, 10);
    }
    return field != NULL;
}

bool process_look_up(int pid, struct process_facts *facts)
{
    char path[32];
    struct text line = {0};

    *facts = (struct process_facts){0};
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    bool found = file_read(path, 4096, &line) == 0 && parse_stat(text_string(&line), facts);
    text_free(&line);
    return found;
}

const char *host_name(void)
{
    static char name[HOST_NAME_MAX + 1];

    if (!name[0] && gethostname(name, sizeof name - 1) != 0)
        return "unknown";
    return name;
}

void *must(void *allocated)
{
    if (!allocated) {
        fputs("h5san: out of memory\n", stderr);
        exit(2);
    }
    return allocated;
}
