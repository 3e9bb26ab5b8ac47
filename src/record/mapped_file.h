/* A record file's bytes, kept in memory so that adding to them or changing them is no system call.
 *
 * On a local disk the memory is a mapping of the file, so every store outlives a kill. On other
 * file systems a mapping can raise SIGBUS and is not seen by other nodes, so the memory is private
 * and mapped_file_sync writes the pages that changed. */
#ifndef H5SAN_RECORD_MAPPED_FILE_H
#define H5SAN_RECORD_MAPPED_FILE_H

#include "model/options.h"

#include <string.h>
#include <sys/types.h>

enum {
    MAPPED_PAGE = 4096
};

struct mapped_file {
    char *bytes; /* NULL while closed; moves when the file grows */
    size_t used, reserved, mapped;
    int descriptor;
    dev_t device;
    ino_t inode;
    bool shared, on_local_disk;
    unsigned char *dirty; /* a flag per page, unless shared */
};

/* All of these return 0 or an errno. */

/* Creates a new file: never through a symlink, never over another. */
int mapped_file_create(struct mapped_file *file, const char *path, enum choice mapping);

/* Appends a line and its newline, provided that `spare` bytes stay free after it. */
int mapped_file_append(struct mapped_file *file, const char *line, size_t length, size_t spare);
int mapped_file_sync(struct mapped_file *file);

/* Writes to a file that is not shared, past its memory. */
int mapped_file_write(const struct mapped_file *file, size_t position, const char *bytes,
                      size_t length);

/* Makes what was synced visible on other nodes, which can take long. A copy of the file will do.
 */
int mapped_file_send(const struct mapped_file *file);

/* Gives back the room that was reserved but not used. */
void mapped_file_trim(struct mapped_file *file);

/* Lets go of the file without touching it. */
void mapped_file_abandon(struct mapped_file *file);

static inline void mapped_file_touch(struct mapped_file *file, size_t position, size_t length)
{
    if (RARELY(!file->shared))
        memset(file->dirty + position / MAPPED_PAGE, 1,
               (position + length - 1) / MAPPED_PAGE - position / MAPPED_PAGE + 1);
}

/* Whether the file no longer has a name. */
bool mapped_file_is_removed(const struct mapped_file *file);

#endif
