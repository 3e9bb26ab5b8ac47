#include "checks/contents/damaged_bytes.h"

#include "runtime/call_findings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_READ = 0x7ffff000, /* that Linux carries out at once */
    FARTHEST_LOOK = 16 << 20,  /* within the bytes, and on each side of them */
    SHORTEST_RUN = 32,         /* fewer zeros in a row mean nothing */
    SIGNATURE = 4              /* except where a piece of metadata begins */
};

struct run {
    uint64_t offset, size;
};

/* Used only under the lock. */
static unsigned char block[1 << 14];

static const char *path_of(const struct call *call)
{
    return call->handle ? handle_file_path(call->handle) : call_file(call);
}

/* Some drivers' names are no paths, or those of pipes. */
static int open_file_of(const struct call *call)
{
    return path_of(call) ? open(path_of(call), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

static bool is_what_failed(const struct call *call, const struct file_read *read)
{
    struct stat named, held;

    /* Metadata may come from another rank, and a collective read takes many chunks at once. */
    if (read->descriptor == READ_THROUGH_MPI)
        return call->transfer && !call->transfer->collective && call->handle &&
               call->handle->file->uses_mpi && !call->failure->is_damage;
    if (!path_of(call) || stat(path_of(call), &named) != 0)
        return false;
    /* The core driver reads the whole file as it opens it. */
    if (read->offset % LONGEST_READ == 0 && read->offset + read->size == (uint64_t)named.st_size)
        return false;
    /* A failed open has closed its descriptor. */
    if (fstat(read->descriptor, &held) != 0)
        return call_is(call, OPENS_FILE);
    return named.st_dev == held.st_dev && named.st_ino == held.st_ino;
}

struct damaged_bytes bytes_last_read(const struct call *call, uint64_t first_step)
{
    const struct file_read *last = &call->failure->reads[0], *before = last + 1;

    if (!last->size || !is_what_failed(call, last))
        return (struct damaged_bytes){0};
    if (first_step && before->size == first_step && before->descriptor == last->descriptor &&
        before->offset + before->size == last->offset)
        return (struct damaged_bytes){before->offset, before->size + last->size};
    return (struct damaged_bytes){last->offset, last->size};
}

uint64_t offset_of_address(const struct call *call, haddr_t address)
{
    int file = open_file_of(call);
    uint64_t base = 0;

    while (pread(file, block, 8, (off_t)base) == 8 && memcmp(block, "\211HDF\r\n\032\n", 8) != 0)
        base = base ? 2 * base : 512;
    bool is_found = pread(file, block, 8, (off_t)base) == 8;
    if (file >= 0)
        close(file);
    return is_found ? base + address : address;
}

/* How many zeros there are from `offset` on, or else before it. */
static uint64_t count_zeros(int file, uint64_t offset, bool backwards)
{
    uint64_t count = 0;

    for (ssize_t length = 1; length > 0 && count < FARTHEST_LOOK;) {
        uint64_t wanted = backwards ? smaller(sizeof block, offset - count) : sizeof block;
        length = pread(file, block, wanted,
                       (off_t)(backwards ? offset - count - wanted : offset + count));
        for (ssize_t i = 0; i < length; i++, count++)
            if (block[backwards ? length - 1 - i : i])
                return count;
    }
    return count;
}

/* A zero among the bytes that lies in their longest run; false if there is none. */
static bool find_longest_run(int file, const struct damaged_bytes *bytes, uint64_t *inside)
{
    uint64_t end = bytes->offset + smaller(bytes->size, FARTHEST_LOOK), zeros = 0, most = 0;
    ssize_t length = 1;

    for (uint64_t at = bytes->offset; at < end && length > 0; at += (uint64_t)length) {
        length = pread(file, block, smaller(sizeof block, end - at), (off_t)at);
        for (ssize_t i = 0; i < length; i++) {
            zeros = block[i] ? 0 : zeros + 1;
            if (zeros > most) {
                most = zeros;
                *inside = at + (uint64_t)i;
            }
        }
    }
    return most;
}

static struct run run_around(int file, uint64_t inside)
{
    uint64_t before = count_zeros(file, inside, true);

    return (struct run){inside - before, before + count_zeros(file, inside, false)};
}

/* The run of zeros that best explains the damage. A block of zeros may only just reach into the
 * bytes, so the runs at their ends compete with the longest one inside. */
static struct run find_zeros(int file, const struct damaged_bytes *bytes)
{
    uint64_t places[] = {bytes->offset, bytes->offset + bytes->size - 1, bytes->offset};
    struct run best = {0};

    if (bytes->is_metadata && count_zeros(file, bytes->offset, false) &&
        run_around(file, bytes->offset).size >= SIGNATURE)
        return run_around(file, bytes->offset);
    if (!find_longest_run(file, bytes, &places[2]))
        return best;
    for (size_t i = bytes->is_metadata; i < LENGTH(places); i++) {
        struct run run =
            count_zeros(file, places[i], false) ? run_around(file, places[i]) : (struct run){0};
        if (run.size >= SHORTEST_RUN && run.size > best.size)
            best = run;
    }
    return best;
}

static void note_zeros(struct finding *finding, int file, const struct damaged_bytes *bytes)
{
    struct run zeros = find_zeros(file, bytes);
    bool begins = zeros.offset <= bytes->offset;
    bool is_whole = begins && zeros.offset + zeros.size >= bytes->offset + bytes->size;

    if (!zeros.size) {
        finding_note(finding, "those bytes are not zeros, so something else has changed them");
        return;
    }
    finding_note(finding, "%s: the file has %s%" PRIu64 " zero bytes from offset %" PRIu64 ", %s",
                 is_whole ? "they are all zeros"
                 : begins ? "they begin with zeros"
                          : "some of them are zeros",
                 zeros.size >= FARTHEST_LOOK ? "at least " : "", zeros.size, zeros.offset,
                 bytes->is_metadata && !begins ? "though sound metadata has runs of zeros too"
                                               : "as after a broken download, copy or write");
    finding_number(finding, "zeros_offset", zeros.offset);
    finding_number(finding, "zeros_size", zeros.size);
}

void damaged_bytes_note(struct finding *finding, const struct call *call,
                        const struct damaged_bytes *bytes)
{
    struct stat status;

    finding_fix(finding, FIX_RESTORE_FILE);
    if (!bytes->size)
        return;
    finding_number(finding, "offset", bytes->offset);
    finding_number(finding, "size", bytes->size);
    finding_shares(finding, hash_mix(file_state_key("damaged", call), bytes->offset));
    finding_note(finding, "HDF5 could not decode the %" PRIu64 " bytes at offset %" PRIu64,
                 bytes->size, bytes->offset);
    int file = open_file_of(call);
    if (file < 0)
        return;
    if (fstat(file, &status) == 0 && bytes->offset >= (uint64_t)status.st_size)
        finding_note(finding, "the file ends before them, at %" PRIu64, (uint64_t)status.st_size);
    else
        note_zeros(finding, file, bytes);
    close(file);
}
