/* Gives h5san's plugin folder back to a program that is started with the connector selected. Its
 * parent may have replaced LD_PRELOAD, and HDF5 cannot start without a connector that it is told
 * to use. These are the calls by which shells and Python start programs. They may follow vfork,
 * so nothing here allocates. */
#include "hooks/preload/plugin_variable.h"

#include <spawn.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_STACK = 16 << 10
};

typedef int execve_function(const char *, char *const *, char *const *);
typedef int spawn_function(pid_t *, const char *, const posix_spawn_file_actions_t *,
                           const posix_spawnattr_t *, char *const *, char *const *);

static execve_function *next_execve;
static spawn_function *next_spawn;

__attribute__((constructor)) static void find_functions(void)
{
    find_next("execve", &next_execve);
    find_next("posix_spawn", &next_spawn);
}

/* The room that `completed` needs, in pointers; 1 if the environment goes on as it is. */
static size_t room_for(char *const *environment)
{
    size_t count = 0;

    if (!environment || !environment[environment_find(environment, "HDF5_VOL_CONNECTOR")])
        return 1;
    const char *entry = environment[environment_find(environment, PLUGIN_VARIABLE)];
    if (entry && strstr(entry, OWN_PLUGIN_FOLDER))
        return 1;
    while (environment[count])
        count++;
    size_t bytes = sizeof PLUGIN_VARIABLE "=" + strlen(own_folder()) + (entry ? strlen(entry) : 0);
    size_t room = count + 2 + bytes / sizeof(char *) + 1;
    return room * sizeof(char *) <= MOST_STACK ? room : 1;
}

static char *const *completed(char *const *environment, char **copy, size_t room)
{
    size_t count = 0;

    if (room == 1)
        return environment;
    for (; environment[count]; count++)
        copy[count] = environment[count];
    copy[count] = copy[count + 1] = NULL;
    size_t place = environment_find(environment, PLUGIN_VARIABLE);
    copy[place] = (char *)(copy + count + 2);
    char *end = stpcpy(stpcpy(copy[place], PLUGIN_VARIABLE "="), own_folder());
    if (environment[place])
        stpcpy(stpcpy(end, ":"), environment[place] + strlen(PLUGIN_VARIABLE "="));
    return copy;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    size_t room = room_for(environment);
    char *copy[room];

    if (!next_execve)
        find_functions();
    return next_execve(path, arguments, completed(environment, copy, room));
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

EXPORTED int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const arguments[],
                         char *const environment[])
{
    size_t room = room_for(environment);
    char *copy[room];

    if (!next_spawn)
        find_functions();
    return next_spawn(child, path, actions, attributes, arguments,
                      completed(environment, copy, room));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
