#include "record/mapped_file.h"

#include "base/kernel.h"
#include "base/system.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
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

#define LARGEST_FILE ((size_t)UINT32_MAX - LARGEST_STEP)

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
static bool look_at(const struct mapped_file *file, struct stat *status)
{
    return fstat(file->descriptor, status) == 0 && status->st_dev == file->device &&
           status->st_ino == file->inode;
}

static bool is_still_ours(const struct mapped_file *file)
{
    return look_at(file, &(struct stat){0});
}

bool mapped_file_is_removed(const struct mapped_file *file)
{
    struct stat status;

    return look_at(file, &status) && status.st_nlink == 0;
}

static int map(struct mapped_file *file, size_t size)
{
    int kind = file->shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;

    if (!file->shared) {
        size_t pages = file->mapped / MAPPED_PAGE, wanted = size / MAPPED_PAGE;
        unsigned char *dirty = realloc(file->dirty, wanted);
        if (!dirty)
            return ENOMEM;
        memset(dirty + pages, 0, wanted - pages);
        file->dirty = dirty;
    }
    void *bytes = file->bytes ? mremap(file->bytes, file->mapped, size, MREMAP_MAYMOVE)
                              : mmap(NULL, size, PROT_READ | PROT_WRITE, kind,
                                     file->shared ? file->descriptor : -1, 0);
    if (bytes == MAP_FAILED)
        return errno;
    /* The pages stay in the file's cache, but no longer count as the program's memory. */
    if (file->shared && size > LARGEST_STEP)
        madvise(bytes, file->mapped, MADV_DONTNEED);
    file->bytes = bytes;
    file->mapped = size;
    return 0;
}

static int grow(struct mapped_file *file, size_t needed)
{
    size_t size = needed + smaller(larger(needed / 4, SMALLEST_STEP), LARGEST_STEP);
    int error = 0;

    /* Passing the limit would raise SIGXFSZ. */
    size =
        smaller(size, smaller(soft_limit(RLIMIT_FSIZE), LARGEST_FILE)) / MAPPED_PAGE * MAPPED_PAGE;
    if (size < needed)
        return EFBIG;
    if (!is_still_ours(file))
        return EBADF;
    if (file->shared)
        error = posix_fallocate(file->descriptor, (off_t)file->reserved,
                                (off_t)(size - file->reserved));
    if (!error && size > file->mapped)
        error = map(file, size);
    if (!error)
        file->reserved = size;
    return error;
}

int mapped_file_create(struct mapped_file *file, const char *path, enum choice mapping)
{
    struct stat status;
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0666);

    if (descriptor < 0)
        return errno;
    descriptor = move_out_of_the_way(descriptor);
    int error = fstat(descriptor, &status) == 0 ? 0 : errno;
    *file = (struct mapped_file){.descriptor = descriptor,
                                 .device = error ? 0 : status.st_dev,
                                 .inode = error ? 0 : status.st_ino,
                                 .on_local_disk = is_local_disk(descriptor)};
    file->shared = mapping == CHOICE_AUTO ? file->on_local_disk : mapping == CHOICE_ALWAYS;
    /* The empty file stays, so that a report knows of a process that had no room. */
    if (error || (error = grow(file, MAPPED_PAGE)))
        mapped_file_abandon(file);
    return error;
}

int mapped_file_append(struct mapped_file *file, const char *line, size_t length, size_t spare)
{
    size_t end = file->used + length + 1;
    int error = end + spare > file->reserved ? grow(file, end + spare) : 0;

    if (error)
        return error;
    memcpy(file->bytes + file->used, line, length);
    /* The newline tells a reader that the line is whole, so it must be stored last. */
    atomic_thread_fence(memory_order_release);
    file->bytes[end - 1] = '\n';
    mapped_file_touch(file, file->used, length + 1);
    file->used = end;
    return 0;
}

int mapped_file_sync(struct mapped_file *file)
{
    size_t pages = (file->used + MAPPED_PAGE - 1) / MAPPED_PAGE;
    const unsigned char *next = file->shared ? NULL : memchr(file->dirty, 1, pages);

    if (next && !is_still_ours(file))
        return EBADF;
    while (next) {
        size_t first = (size_t)(next - file->dirty), after = first;
        while (after < pages && file->dirty[after])
            file->dirty[after++] = 0;
        size_t start = first * MAPPED_PAGE, end = smaller(after * MAPPED_PAGE, file->used);
        int error =
            write_quietly(file->descriptor, file->bytes + start, end - start, (int64_t)start);
        if (error)
            return error;
        next = memchr(file->dirty + after, 1, pages - after);
    }
    return 0;
}

int mapped_file_write(const struct mapped_file *file, size_t position, const char *bytes,
                      size_t length)
{
    return is_still_ours(file) ? write_quietly(file->descriptor, bytes, length, (int64_t)position)
                               : EBADF;
}

int mapped_file_send(const struct mapped_file *file)
{
    if (!file->bytes || file->on_local_disk || !is_still_ours(file))
        return 0;
    return fdatasync(file->descriptor) == 0 ? 0 : errno;
}

void mapped_file_trim(struct mapped_file *file)
{
    if (file->shared && is_still_ours(file) && ftruncate(file->descriptor, (off_t)file->used) == 0)
        file->reserved = file->used;
}

void mapped_file_abandon(struct mapped_file *file)
{
    if (file->bytes)
        munmap(file->bytes, file->mapped);
    if (is_still_ours(file))
        close(file->descriptor);
    free(file->dirty);
    *file = (struct mapped_file){0};
}
