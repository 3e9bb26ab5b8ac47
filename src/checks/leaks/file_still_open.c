/* file-still-open: a create, open or close fails because this same process still uses the file.
 *
 * H5Fclose succeeds while objects of the file are open, and the file then stays open. It cannot be
 * truncated, nor opened for writing if it is open for reading. The finding lists the ids that hold
 * it and where they were opened.
 *
 * Wrong:
 *     hid_t x = H5Dopen2(file, "x", H5P_DEFAULT);
 *     H5Fclose(file);
 *     file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
 * Right:
 *     H5Dclose(x);
 *     H5Fclose(file);
 *     file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
 */
#include "runtime/call_findings.h"

#include "checks/leaks/handle_groups.h"

#include <sys/stat.h>

struct search {
    struct stat wanted;
    const struct open_file *found, *rejected;
};

static bool is_in_file(struct handle *handle, void *context)
{
    struct search *search = context;
    struct stat status;

    if (handle->file == search->found || handle->file == search->rejected)
        return handle->file == search->found;
    bool same = search->wanted.st_ino && stat(handle_file_path(handle), &status) == 0 &&
                status.st_ino == search->wanted.st_ino && status.st_dev == search->wanted.st_dev;
    *(same ? &search->found : &search->rejected) = handle->file;
    return same;
}

static bool is_conflict(const struct failure *failure)
{
    static const char *const phrases[] = {
        "already open",          "unable to lock",     "don't match", "doesn't match",
        "not the same for file", "objects still open", NULL};

    return failure_mentions_any(failure, phrases) != NULL;
}

/* If not, the caller's library has no way to close it. */
static bool is_held_by_callers_library(const struct entry *groups, const struct call *call)
{
    const struct handle_group *largest = (const void *)groups;

    return !largest->site || language_of(site_location(largest->site)).dialects ==
                                 language_of(call_place(call)).dialects;
}

static bool check_file_still_open(const struct call *call, struct findings *out)
{
    struct search search = {0};

    if (!is_conflict(call->failure))
        return false;
    if (call->operation == OPERATION_FILE_CLOSE && call->handle)
        search.found = call->handle->file;
    else if (call->at.object || !call->at.path || stat(call->at.path, &search.wanted) != 0)
        return false;
    struct entry *groups = handles_group(is_in_file, &search);
    if (!groups)
        return false;
    struct finding *finding =
        call->at.object
            ? failure_finding(out, CHECK_FILE_STILL_OPEN, "close-degree", call,
                              "objects in it are still open, which its close degree forbids")
            : failure_finding(out, CHECK_FILE_STILL_OPEN, "open-in-process", call,
                              "this process still has it open %s",
                              search.found->writable ? "read-write" : "read-only");
    bool is_ours = is_held_by_callers_library(groups, call);
    handle_groups_note(&groups, finding);
    finding_note(finding, "HDF5 says: %s", call->failure->frames[0]);
    finding_fix(finding, is_ours ? FIX_CLOSE_IDS_FIRST : FIX_CLOSE_WHERE_OPENED);
    return true;
}

const struct checker file_still_open_checker = {.explain = check_file_still_open};
