#include "record/image.h"

#include "base/system.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    SMALLEST_STEP = 32 << 10,
    LARGEST_STEP = 4 << 20,
    HIGH_DESCRIPTOR = 1000
};

#define LARGEST_IMAGE ((size_t)UINT32_MAX - LARGEST_STEP)

/* These write in place, so a page whose blocks are allocated can always be stored. */
static bool is_local_disk(int descriptor)
{
    struct statfs system;

    return fstatfs(descriptor, &system) == 0 &&
           (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
            system.f_type == TMPFS_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

static uint64_t soft_limit(int resource)
{
    struct rlimit limit;

    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/* The program then gets the descriptor numbers that it would get without us. */
static int move_out_of_the_way(int descriptor)
{
    int high = (int)smaller(HIGH_DESCRIPTOR, larger(soft_limit(RLIMIT_NOFILE), 4) - 1);
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, high);

    /* Under the number of a closed stderr, the record would receive the program's messages. */
    if (moved < 0 && descriptor <= STDERR_FILENO)
        moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

/* A program may close every descriptor, and then open a file of its own under our number. */
static bool look_at(const struct image *image, struct stat *status)
{
    return fstat(image->descriptor, status) == 0 && status->st_dev == image->device &&
           status->st_ino == image->inode;
}

static bool is_still_ours(const struct image *image)
{
    return look_at(image, &(struct stat){0});
}

bool image_is_removed(const struct image *image)
{
    struct stat status;

    return look_at(image, &status) && status.st_nlink == 0;
}

static int map(struct image *image, size_t size)
{
    int kind = image->shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;

    if (!image->shared) {
        size_t pages = image->mapped / IMAGE_PAGE, wanted = size / IMAGE_PAGE;
        unsigned char *dirty = realloc(image->dirty, wanted);
        if (!dirty)
            return ENOMEM;
        memset(dirty + pages, 0, wanted - pages);
        image->dirty = dirty;
    }
    void *bytes = image->bytes ? mremap(image->bytes, image->mapped, size, MREMAP_MAYMOVE)
                               : mmap(NULL, size, PROT_READ | PROT_WRITE, kind,
                                      image->shared ? image->descriptor : -1, 0);
    if (bytes == MAP_FAILED)
        return errno;
    /* The pages stay in the file's cache, but no longer count as the program's memory. */
    if (image->shared && size > LARGEST_STEP)
        madvise(bytes, image->mapped, MADV_DONTNEED);
    image->bytes = bytes;
    image->mapped = size;
    return 0;
}

static int grow(struct image *image, size_t needed)
{
    size_t size = needed + smaller(larger(needed / 4, SMALLEST_STEP), LARGEST_STEP);
    int error = 0;

    /* Passing the limit would raise SIGXFSZ. */
    size =
        smaller(size, smaller(soft_limit(RLIMIT_FSIZE), LARGEST_IMAGE)) / IMAGE_PAGE * IMAGE_PAGE;
    if (size < needed)
        return EFBIG;
    if (!is_still_ours(image))
        return EBADF;
    if (image->shared)
        error = posix_fallocate(image->descriptor, (off_t)image->reserved,
                                (off_t)(size - image->reserved));
    if (!error && size > image->mapped)
        error = map(image, size);
    if (!error)
        image->reserved = size;
    return error;
}

int image_create(struct image *image, const char *path, enum choice mapping)
{
    struct stat status;
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0666);

    if (descriptor < 0)
        return errno;
    descriptor = move_out_of_the_way(descriptor);
    int error = fstat(descriptor, &status) == 0 ? 0 : errno;
    *image = (struct image){.descriptor = descriptor,
                            .device = error ? 0 : status.st_dev,
                            .inode = error ? 0 : status.st_ino,
                            .on_local_disk = is_local_disk(descriptor)};
    image->shared = mapping == CHOICE_AUTO ? image->on_local_disk : mapping == CHOICE_ALWAYS;
    /* The empty file stays, so that a report knows of a process that had no room. */
    if (error || (error = grow(image, IMAGE_PAGE)))
        image_abandon(image);
    return error;
}

int image_append(struct image *image, const char *line, size_t length, size_t spare)
{
    size_t end = image->used + length + 1;
    int error = end + spare > image->reserved ? grow(image, end + spare) : 0;

    if (error)
        return error;
    memcpy(image->bytes + image->used, line, length);
    /* The newline tells a reader that the line is whole, so it must be stored last. */
    atomic_thread_fence(memory_order_release);
    image->bytes[end - 1] = '\n';
    image_touch(image, image->used, length + 1);
    image->used = end;
    return 0;
}

int image_sync(struct image *image)
{
    size_t pages = (image->used + IMAGE_PAGE - 1) / IMAGE_PAGE;
    const unsigned char *next = image->shared ? NULL : memchr(image->dirty, 1, pages);

    if (next && !is_still_ours(image))
        return EBADF;
    while (next) {
        size_t first = (size_t)(next - image->dirty), after = first;
        while (after < pages && image->dirty[after])
            image->dirty[after++] = 0;
        size_t start = first * IMAGE_PAGE, end = smaller(after * IMAGE_PAGE, image->used);
        int error =
            write_quietly(image->descriptor, image->bytes + start, end - start, (int64_t)start);
        if (error)
            return error;
        next = memchr(image->dirty + after, 1, pages - after);
    }
    return 0;
}

int image_publish(const struct image *image)
{
    if (!image->bytes || image->on_local_disk || !is_still_ours(image))
        return 0;
    return fdatasync(image->descriptor) == 0 ? 0 : errno;
}

void image_trim(struct image *image)
{
    if (image->shared && is_still_ours(image) &&
        ftruncate(image->descriptor, (off_t)image->used) == 0)
        image->reserved = image->used;
}

void image_abandon(struct image *image)
{
    if (image->bytes)
        munmap(image->bytes, image->mapped);
    if (is_still_ours(image))
        close(image->descriptor);
    free(image->dirty);
    *image = (struct image){0};
}
