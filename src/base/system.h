/* Small services of the operating system that both halves of h5san need. */
#ifndef H5SAN_BASE_SYSTEM_H
#define H5SAN_BASE_SYSTEM_H

#include "base/text.h"

#include <pthread.h>

/* Appends a regular file's or pipe's bytes. Returns 0 or an errno; EFBIG past `limit` bytes. */
int file_read(const char *path, size_t limit, struct text *content);

/* Writes everything without raising SIGPIPE or SIGXFSZ; at `offset` unless that is negative.
 * Returns 0 or an errno. */
int write_quietly(int descriptor, const void *data, size_t length, int64_t offset);

/* Like mkdir -p. Returns 0 or an errno. */
int folder_create(const char *path);

/* Appends `path`, after the working directory if it is relative. */
void path_absolute(struct text *out, const char *path);

/* Starts a thread that takes none of the program's signals. */
bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

/* Stores the address that dlsym finds in the pointer at `slot`, which may be one to a function.
 * False if there is none. */
bool address_load(void *library, const char *name, void *slot);

struct process_facts {
    int parent;
    uint64_t birth; /* clock ticks after boot; with the pid, it names one process for good */
    char command[32];
};

/* False if there is no such process, or only its zombie. */
bool process_look_up(int pid, struct process_facts *facts);

/* Returns the pointer, or ends the process if it is NULL. For the command alone. */
void *must(void *allocated);

/* This node's name, in a static buffer. */
const char *host_name(void);

#endif
