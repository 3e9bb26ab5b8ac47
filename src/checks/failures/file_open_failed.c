/* file-open-failed: why a file could not be opened or created.
 *
 * HDF5 says "unable to open file". This names the folder that is missing or denied, the process
 * that holds the lock, how much of a truncated file is there, a flag left by a writer that died, or
 * what the file really is. Programs often just try an open, so this is a note.
 *
 * Wrong:
 *     h5py.File("data.h5")    # checked out without Git LFS: 130 bytes of text
 * Right:
 *     git lfs pull
 */
#include "runtime/call_findings.h"

#include "checks/failures/file_formats.h"
#include "checks/failures/file_holder.h"
#include "runtime/look_around.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static void note_neighbours(struct finding *finding, const char *folder, const char *name)
{
    struct listing listing = {.wanted = name};
    struct text where = {0};
    DIR *directory = opendir(folder[0] ? folder : ".");

    for (const struct dirent *item; directory && (item = readdir(directory));)
        if (item->d_name[0] != '.' && strcmp(item->d_name, name) != 0 &&
            !listing_add(&listing, item->d_name))
            break;
    if (directory)
        closedir(directory);
    path_absolute(&where, folder);
    finding_note(finding, "%s was sought in %s", name, text_string(&where));
    if (listing.near_count)
        finding_fix(finding, FIX_DID_YOU_MEAN, text_string(&listing.near));
    else if (name[0] == '~' || name[0] == '$')
        finding_fix(finding, FIX_EXPAND_PATH);
    text_free(&where);
    listing_free(&listing);
}

/* `path` is the first part of the file's path at which something is wrong. */
static void explain_step(const struct call *call, char *path, bool is_last, int error,
                         struct findings *out)
{
    struct stat link;
    char name[NAME_MAX + 1];
    bool dangling = lstat(path, &link) == 0;

    snprintf(name, sizeof name, "%s", path_base(path));
    if (error == ENOENT && dangling) {
        failure_finding(out, CHECK_FILE_OPEN_FAILED, "broken-link", call,
                        "%s is a symbolic link to something that does not exist", path);
    } else if (error == ENOENT) {
        struct finding *finding = is_last
                                      ? failure_finding(out, CHECK_FILE_OPEN_FAILED, "no-file",
                                                        call, "there is no such file")
                                      : failure_finding(out, CHECK_FILE_OPEN_FAILED, "no-folder",
                                                        call, "the folder %s does not exist", path);
        path[path_base(path) - path] = '\0';
        if (!is_last && call->operation == OPERATION_FILE_CREATE)
            finding_fix(finding, FIX_CREATE_FOLDER);
        if (call->site->failures < FAILURES_LOOKED_INTO)
            note_neighbours(finding, path, name);
    } else if (error == EACCES || error == ENOTDIR) {
        path[path_base(path) - path - (path_base(path) > path + 1)] = '\0';
        if (error == EACCES)
            failure_finding(out, CHECK_FILE_OPEN_FAILED, "folder-forbidden", call,
                            "user %d may not enter the folder %s", (int)geteuid(),
                            path[0] ? path : ".");
        else
            failure_finding(out, CHECK_FILE_OPEN_FAILED, "not-a-folder", call, "%s is not a folder",
                            path);
    } else {
        failure_finding(out, CHECK_FILE_OPEN_FAILED, "bad-path", call, "%s: %s", path,
                        strerror(error));
    }
}

static bool explain_path(const struct call *call, struct findings *out)
{
    char path[PATH_MAX];
    struct stat status;
    size_t length = strlen(call->at.path);

    for (size_t end = 1; end <= length && length < sizeof path; end++) {
        if (end < length && call->at.path[end] != '/')
            continue;
        snprintf(path, sizeof path, "%.*s", (int)end, call->at.path);
        if (stat(path, &status) == 0)
            continue;
        if (end == length && errno == ENOENT && call->operation == OPERATION_FILE_CREATE)
            return false;
        explain_step(call, path, end == length, errno, out);
        return true;
    }
    return false;
}

static void explain_permission(const struct call *call, struct findings *out)
{
    struct text folder = {0};
    struct stat status;
    bool writes = call->number & FILE_FLAG_WRITE, exists = stat(call->at.path, &status) == 0;

    text_format(&folder, "%.*s", (int)(path_base(call->at.path) - call->at.path), call->at.path);
    const char *what = exists ? call->at.path : folder.length ? folder.data : ".";
    int error = eaccess(what, (exists ? R_OK : X_OK) | (writes ? W_OK : 0)) == 0 ? 0 : errno;
    if (exists && S_ISDIR(status.st_mode))
        failure_finding(out, CHECK_FILE_OPEN_FAILED, "is-folder", call, "it is a folder");
    else if (error == EROFS)
        failure_finding(out, CHECK_FILE_OPEN_FAILED, "read-only-file-system", call,
                        "%s is on a read-only file system", what);
    else if (error && stat(what, &status) == 0)
        finding_note(failure_finding(out, CHECK_FILE_OPEN_FAILED, "forbidden", call,
                                     "user %d may not %s %s%s", (int)geteuid(),
                                     writes ? "write to" : "read", exists ? "it" : "the folder ",
                                     exists ? "" : what),
                     "%s belongs to user %d and group %d, with mode %03o", what, (int)status.st_uid,
                     (int)status.st_gid, status.st_mode & 0777U);
    else if (exists && call->operation == OPERATION_FILE_CREATE &&
             call->number & FILE_FLAG_EXCLUSIVE)
        finding_fix(
            failure_finding(out, CHECK_FILE_OPEN_FAILED, "exists", call, "it already exists"),
            FIX_TRUNCATE_OR_OPEN);
    text_free(&folder);
}

static void note_holder(struct finding *finding, const struct holder *holder)
{
    if (holder->pid == getpid())
        finding_note(
            finding,
            "this very process has it open, through another copy of HDF5 or another driver");
    else
        finding_note(finding, "process %d (%s) has it open %s", holder->pid, holder->facts.command,
                     holder->writes ? "read-write" : "read-only");
}

static void explain_lock(const struct call *call, struct findings *out)
{
    struct holder holder;
    int error = call->failure->system_error;

    if (error != EWOULDBLOCK) {
        finding_fix(failure_finding(out, CHECK_FILE_OPEN_FAILED, "cannot-lock", call,
                                    "its file system cannot lock files (%s)", strerror(error)),
                    FIX_DISABLE_LOCKING);
        return;
    }
    struct finding *finding =
        failure_finding(out, CHECK_FILE_OPEN_FAILED, "locked", call,
                        "it is locked, which does not mean that it is damaged");
    if (holder_find(call->at.path, &holder))
        note_holder(finding, &holder);
    else
        finding_note(finding, "no process on this node holds the lock now; it may be on another");
    finding_fix(finding, FIX_RELEASE_LOCK);
}

static void explain_flag(const struct call *call, bool lacks_swmr, struct findings *out)
{
    struct holder holder;

    if (holder_find(call->at.path, &holder) && holder.writes) {
        struct finding *finding = failure_finding(out, CHECK_FILE_OPEN_FAILED, "has-writer", call,
                                                  "a writer has it open");
        note_holder(finding, &holder);
        finding_fix(finding, lacks_swmr ? FIX_START_SWMR_FIRST : FIX_WAIT_FOR_WRITER);
        return;
    }
    struct finding *finding = failure_finding(
        out, CHECK_FILE_OPEN_FAILED, "dead-writer", call,
        "it is marked as open for writing, but no process on this node has it open");
    finding_note(finding, "unless the writer is on another node, it died without closing the file");
    finding_fix(finding, FIX_CLEAR_WRITER_MARK, call->at.path);
}

static uint64_t number_after(const char *text, const char *mark)
{
    const char *at = strstr(text, mark);

    return at ? strtoull(at + strlen(mark), NULL, 10) : 0;
}

static void explain_truncation(const struct call *call, const char *frame, struct findings *out)
{
    uint64_t present = number_after(frame, "eof = ") + number_after(frame, "base_addr = "),
             whole = number_after(frame, "stored_eof = ");
    struct finding *finding =
        failure_finding(out, CHECK_FILE_OPEN_FAILED, "truncated", call, "it is truncated");

    if (whole > present)
        finding_note(
            finding,
            "it has %" PRIu64 " of %" PRIu64 " bytes (%" PRIu64 "%%), so %" PRIu64 " are missing",
            present, whole, (uint64_t)(100.0 * (double)present / (double)whole), whole - present);
    finding_fix(finding, FIX_REPLACE_TRUNCATED_FILE);
    finding_number(finding, "bytes", present);
    finding_number(finding, "expected_bytes", whole);
}

static void explain_content(const struct call *call, struct findings *out)
{
    struct text what = {0};
    enum fix fix;

    if (sniff_file(call->at.path, &what, &fix)) {
        struct finding *finding = failure_finding(out, CHECK_FILE_OPEN_FAILED, "not-hdf5", call,
                                                  "it is not HDF5 but %s", text_string(&what));

        finding_fix(finding, fix);
    }
    text_free(&what);
}

static bool check_file_open(const struct call *call, struct findings *out)
{
    const struct failure *failure = call->failure;
    const char *truncation = failure_mentions(failure, "truncated file");
    /* The core and stdio drivers say no more than this. */
    bool is_bare = failure->depth && (strcmp(failure->frames[0], "unable to open file") == 0 ||
                                      failure_mentions(failure, "CREAT wasn't specified"));
    /* Other drivers' names need not be paths. */
    bool is_about_path = is_bare || failure->system_error ||
                         failure_mentions(failure, "MPI_File_open") ||
                         failure_mentions(failure, "file exists");

    if (call->at.object || !call->at.path)
        return false;
    if (failure_mentions(failure, "unable to lock"))
        explain_lock(call, out);
    else if (failure_mentions(failure, "already open for write"))
        explain_flag(call, false, out);
    else if (failure_mentions(failure, "not already open for SWMR writing"))
        explain_flag(call, true, out);
    else if (truncation)
        explain_truncation(call, truncation, out);
    else if (failure_mentions(failure, "signature not found"))
        explain_content(call, out);
    else if (is_about_path && !explain_path(call, out))
        explain_permission(call, out);
    if (!out->first && is_bare && call->operation == OPERATION_FILE_OPEN)
        explain_content(call, out);
    if (!out->first)
        failure_finding(out, CHECK_FILE_OPEN_FAILED, "unexplained", call, "%s",
                        failure_cause(failure));
    return true;
}

const struct checker file_open_failed_checker = {.explain = check_file_open};
