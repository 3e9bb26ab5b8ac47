/* A record file's bytes, kept in memory so that adding to them or changing them is no system call.
 *
 * On a local disk the memory is a mapping of the file, so every store outlives a kill. On other
 * file systems a mapping can raise SIGBUS and is not seen by other nodes, so the memory is private
 * and image_sync writes the pages that changed. */
#ifndef H5SAN_RECORD_IMAGE_H
#define H5SAN_RECORD_IMAGE_H

#include "base/options.h"

#include <string.h>
#include <sys/types.h>

enum {
    IMAGE_PAGE = 4096
};

struct image {
    char *bytes; /* NULL while closed; moves when the image grows */
    size_t used, reserved, mapped;
    int descriptor;
    dev_t device;
    ino_t inode;
    bool shared, on_local_disk;
    unsigned char *dirty; /* a flag per page, unless shared */
};

/* All of these return 0 or an errno. */

/* Creates a new file: never through a symlink, never over another. */
int image_create(struct image *image, const char *path, enum choice mapping);

/* Appends a line and its newline, provided that `spare` bytes stay free after it. */
int image_append(struct image *image, const char *line, size_t length, size_t spare);
int image_sync(struct image *image);

/* Makes what was synced visible on other nodes, which can take long. A copy of the image will do.
 */
int image_publish(const struct image *image);

/* Gives back the room that was reserved but not used. */
void image_trim(struct image *image);

/* Lets go of the file without touching it. */
void image_abandon(struct image *image);

static inline void image_touch(struct image *image, size_t position, size_t length)
{
    if (RARELY(!image->shared))
        memset(image->dirty + position / IMAGE_PAGE, 1,
               (position + length - 1) / IMAGE_PAGE - position / IMAGE_PAGE + 1);
}

/* Whether the file no longer has a name. */
bool image_is_removed(const struct image *image);

#endif
