/* Records when this process has a file open for writing, for report/concurrent_writers.c. Each span
 * lies within the true one: it begins after the open and ends before the close. */
#include "runtime/call_findings.h"

#include "base/clock.h"
#include "checks/contents/hold_format.h"

#include <sys/stat.h>
#include <sys/vfs.h>

enum {
    LINES_KEPT = 16 /* for one file and site; the last is then used again and again */
};

/* The opens of one file at one site. */
struct opens {
    struct entry entry;
    position latest;
    uint64_t count;
};

/* Kept with an open file. */
struct hold {
    const struct opens *opens;
    uint64_t number; /* among them, from 1 */
    position counters;
    uint32_t generation;
    bool has_end;
};

extern const struct checker holds_checker;

/* Whether other nodes see the same files there: NFS, Lustre, GPFS, BeeGFS, CephFS and PanFS. */
static bool is_on_network(const char *path)
{
    static const uint32_t kinds[] = {0x6969,     0x0bd00bd0, 0x47504653,
                                     0x19830326, 0x00c36400, 0xaad7aaea};
    struct statfs system;

    if (statfs(path, &system) != 0)
        return false;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

/* False unless the driver keeps one plain file open. By now the name may mean another file, so a
 * descriptor is the better witness. */
static bool identify(const struct call *call, struct stat *status)
{
    unsigned long features = 0;
    void *descriptor = NULL;
    H5VL_native_file_optional_args_t get = {
        .get_vfd_handle = {*binding.P_LST_FILE_ACCESS_ID_g, &descriptor}};

    if (h5()->FDdriver_query(h5()->Pget_driver(call->access), &features) < 0 ||
        features & H5FD_FEAT_ALLOW_FILE_IMAGE || !(features & H5FD_FEAT_DEFAULT_VFD_COMPATIBLE))
        return false;
    if (!(features & H5FD_FEAT_POSIX_COMPAT_HANDLE))
        return stat(call->at.path, status) == 0;
    return ask_native()->file_cls.optional(
               call->opened->object, &(H5VL_optional_args_t){H5VL_NATIVE_FILE_GET_VFD_HANDLE, &get},
               DEFAULT_TRANSFER, NULL) >= 0 &&
           descriptor && fstat(*(int *)descriptor, status) == 0;
}

static position add_line(const struct call *call)
{
    uint32_t site = site_recorded(call->site), file = file_recorded(call->opened->file->file);
    struct text *line = record_line("hold");

    line_number(line, "file", file);
    line_number(line, "site", site);
    line_number(line, "clock", clock_wall() - clock_steady());
    if (is_on_network(call->at.path))
        line_number(line, "network", 1);
    return record_commit(line_counters(line, "span", NULL, HOLD_COUNTERS));
}

static void begin(struct hold *hold, const struct call *call)
{
    static struct entry *all;
    uint64_t key = hash_mix(hash_mix(record_generation, call->opened->file->file->entry.key),
                            (uintptr_t)call->site);
    struct stat status;

    if (!identify(call, &status) || !S_ISREG(status.st_mode))
        return;
    struct opens *opens = table_get(&all, key, sizeof *opens);
    if (!opens) {
        out_of_memory();
        return;
    }
    if (++opens->count <= LINES_KEPT)
        opens->latest = add_line(call);
    *hold = (struct hold){opens, opens->count, opens->latest, record_generation};
    record_count(hold->counters, HOLD_OPENED, 0);
    record_count(hold->counters, HOLD_CLOSED, 0);
    record_count(hold->counters, HOLD_DEVICE, status.st_dev);
    record_count(hold->counters, HOLD_INODE, status.st_ino);
    record_count(hold->counters, HOLD_OPENED, clock_steady());
}

static void set_end(struct hold *hold, uint64_t time)
{
    hold->has_end = time;
    if (hold->generation == record_generation &&
        (hold->number < LINES_KEPT || hold->number == hold->opens->count))
        record_count(hold->counters, HOLD_CLOSED, time);
}

/* Not every close is seen, so the span ends with the file's id, and each object that is closed
 * later extends it. */
static void before(struct call *call, struct findings *out)
{
    (void)out;
    if (!call->handle || !call_is(call, DOES_CLOSE))
        return;
    struct hold *hold = file_state(&holds_checker, call->handle->file);
    if (hold->opens && (hold->has_end || call->operation == OPERATION_FILE_CLOSE))
        set_end(hold, clock_steady());
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (!call->opened || !call_is(call, OPENS_FILE) || handle_is_spare(call->opened))
        return;
    const struct open_file *file = call->opened->file;
    struct hold *hold = file_state(&holds_checker, file);
    if (hold->opens)
        set_end(hold, 0);
    else if (file->writable && !file->uses_mpi && !is_inherited(file->generation) &&
             record_is_open() && check_is_on(CHECK_CONCURRENT_WRITERS))
        begin(hold, call);
}

const struct checker holds_checker = {OPENS_FILE | DOES_CLOSE, .file_state = sizeof(struct hold),
                                      .before = before, .after = after};
