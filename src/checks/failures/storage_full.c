/* storage-full: the disk, a quota or the file size limit kept data from being stored.
 *
 * HDF5 holds data in its caches, so a write can succeed and only the close fail, where few programs
 * look. The finding says which data may never have reached the disk. It is always an error.
 *
 * Wrong:
 *     H5Dwrite(x, ...);
 *     H5Dclose(x);
 * Right:
 *     H5Dwrite(x, ...);
 *     if (H5Dclose(x) < 0 || H5Fclose(file) < 0)
 *         report_lost_data();
 */
#include "runtime/call_findings.h"

#include "base/system.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

enum {
    DATASETS_SHOWN = 5
};

/* Of a file, or of a handle since its file had that many flushes. */
struct unflushed {
    uint64_t bytes, flushes;
};

extern const struct checker storage_full_checker;

static struct unflushed *of_file(const struct handle *handle)
{
    return file_state(&storage_full_checker, handle->file);
}

static struct unflushed *of_handle(const struct handle *handle)
{
    struct unflushed *own = object_state(&storage_full_checker, handle);

    if (own->flushes != of_file(handle)->flushes)
        *own = (struct unflushed){0, of_file(handle)->flushes};
    return own;
}

static void count_write(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    of_handle(transfer->handle)->bytes += transfer->bytes;
    of_file(transfer->handle)->bytes += transfer->bytes;
}

static void count_flush(struct call *call, struct findings *out)
{
    (void)out;
    if (call->operation == OPERATION_FILE_FLUSH && !call->failed && call->handle)
        *of_file(call->handle) = (struct unflushed){0, of_file(call->handle)->flushes + 1};
}

static int shortage(const struct failure *failure)
{
    int error = failure->system_error;

    if (error == ENOSPC || error == EDQUOT || error == EFBIG)
        return error;
    if (failure_mentions(failure, "MPI_ERR_NO_SPACE") || failure_mentions(failure, "no space left"))
        return ENOSPC;
    return failure_mentions(failure, "MPI_ERR_QUOTA") || failure_mentions(failure, "quota exceeded")
               ? EDQUOT
               : 0;
}

static void note_limit(struct finding *finding, int error, const char *file)
{
    struct rlimit limit;
    struct statvfs disk;

    if (error == EFBIG && getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        finding_note(finding, "this process's file size limit is %ju bytes (ulimit -f)",
                     (uintmax_t)limit.rlim_cur);
    else if (error == ENOSPC && file && statvfs(file, &disk) == 0)
        finding_note(finding, "its file system has %s free of %s",
                     words_bytes((uint64_t)disk.f_bavail * disk.f_frsize).text,
                     words_bytes((uint64_t)disk.f_blocks * disk.f_frsize).text);
}

static bool note_unflushed(struct finding *finding, const struct handle *handle)
{
    uint64_t bytes = of_handle(handle)->bytes;

    if (bytes && handle->dataset)
        finding_note(finding,
                     "%" PRIu64 " bytes written to %s since the last flush did not all reach the "
                     "disk, although those writes succeeded",
                     bytes, handle->dataset->name);
    return bytes && handle->dataset;
}

static void note_losses(struct finding *finding, const struct call *call)
{
    const struct open_file *file = call->handle->file;
    size_t shown = note_unflushed(finding, call->handle);

    if (call->operation == OPERATION_DATASET_WRITE || call->operation == OPERATION_CHUNK_WRITE)
        finding_note(finding, "this call's data were not stored");
    for (struct handle *other = handles_first();
         other && call->at.type != H5I_DATASET && shown < DATASETS_SHOWN; other = table_next(other))
        if (other->file == file && other != call->handle)
            shown += note_unflushed(finding, other);
    if (call->operation == OPERATION_FILE_CLOSE || call->operation == OPERATION_FILE_FLUSH)
        finding_note(finding,
                     "the file's structure was not written in full, so it may not open; at stake "
                     "are all changes since the last flush, with %" PRIu64 " bytes of data",
                     of_file(call->handle)->bytes);
}

static bool check_storage_full(const struct call *call, struct findings *out)
{
    int error = shortage(call->failure);

    if (!error)
        return false;
    const char *cause = error == ENOSPC   ? "the disk is full (ENOSPC)"
                        : error == EDQUOT ? "the disk quota is used up (EDQUOT)"
                                          : "the file may not grow (EFBIG)";
    struct finding *finding =
        failure_finding(out, CHECK_STORAGE_FULL, "no-room", call, "%s", cause);
    finding_rate(finding, SEVERITY_ERROR);
    finding_shares(finding, file_state_key("full", call));
    note_limit(finding, error, call_file(call));
    if (call->handle)
        note_losses(finding, call);
    finding_fix(finding, FIX_MAKE_ROOM);
    return true;
}

const struct checker storage_full_checker = {DOES_FLUSH,
                                             TRANSFER_WRITES,
                                             sizeof(struct unflushed),
                                             sizeof(struct unflushed),
                                             .after_transfer = count_write,
                                             .explain = check_storage_full,
                                             .after = count_flush,
                                             .explains_at_shutdown = true};
