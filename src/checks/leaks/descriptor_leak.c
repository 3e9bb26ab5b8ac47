/* descriptor-leak: file descriptors survive HDF5's opens and closes, and will run out.
 *
 * If no open id explains them, a layer below HDF5 (the MPI library, a file driver, a profiler) is
 * keeping them, and h5san warns within 32 cycles of the leak's start. If the program's own ids hold
 * them, which may be deliberate, it warns only close to the limit. Descriptors that the program
 * opens for itself raise nothing.
 *
 * Wrong:
 *     for (int step = 0; step < 5000; step++)    // over an MPI-IO that leaks one per open
 *         H5Fclose(H5Fopen("out.h5", H5F_ACC_RDWR, fapl));
 * Right:
 *     hid_t file = H5Fopen("out.h5", H5F_ACC_RDWR, fapl);    // once, or use a mended MPI
 *     for (int step = 0; step < 5000; step++)
 *         H5Fflush(file, H5F_SCOPE_LOCAL);
 */
#include "runtime/call_findings.h"

#include "checks/leaks/descriptor_watch.h"
#include "checks/leaks/handle_groups.h"
#include "process/descriptors.h"
#include "runtime/session.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    CYCLES_TO_BE_SURE = 12,
    FILES_WORTH_BLAMING = 8
};

static struct descriptor_set in_use;

struct target_count {
    struct entry entry;
    unsigned count;
};

static void note_descriptors(struct finding *finding)
{
    struct entry *targets = NULL;
    struct text target = {0};
    unsigned most = 0;
    int commonest = 0;

    descriptors_list(&in_use);
    for (int descriptor = 0; descriptor < in_use.end; descriptor++) {
        text_clear(&target);
        if (descriptor_in(&in_use, descriptor))
            descriptor_target(&target, descriptor);
        struct target_count *tally =
            target.length ? table_get(&targets, hash_string(0, target.data), sizeof *tally) : NULL;
        if (tally && ++tally->count > most) {
            most = tally->count;
            commonest = descriptor;
        }
    }
    text_clear(&target);
    descriptor_target(&target, commonest);
    finding_note(finding, "%d descriptors are open, and the limit is %d (ulimit -n)", in_use.count,
                 descriptor_limit());
    if (most >= FILES_WORTH_BLAMING)
        finding_note(finding, "%u of them point to %s", most, text_string(&target));
    text_free(&target);
    table_free(&targets, NULL);
}

static void note_remaining(struct finding *finding, double per_open)
{
    int left = descriptor_limit() - in_use.count;

    if (left > 0)
        finding_note(finding, "about %.0f more opens remain before \"Too many open files\"",
                     left / per_open);
}

static void blame_lower_layer(struct finding *finding, const struct survivors *survivors)
{
    struct text target = {0};

    descriptor_target(&target, survivors->example);
    finding_note(finding,
                 "%u descriptors survived the cycles watched, lately %.3g per cycle; the latest "
                 "points to %s",
                 survivors->count, survivors->per_cycle, text_string(&target));
    finding_note(finding, "no HDF5 id holds them, so they belong to a layer below HDF5: the MPI "
                          "library, a file driver or a profiler");
    note_descriptors(finding);
    note_remaining(finding, survivors->per_cycle);
    finding_fix(finding, FIX_AVOID_LEAKING_LAYER);
    finding_number(finding, "descriptors", survivors->count);
    text_free(&target);
}

static bool any_handle(struct handle *handle, void *unused)
{
    (void)unused;
    return handle != NULL;
}

static void blame_ids(struct finding *finding)
{
    struct entry *groups = handles_group(any_handle, NULL);

    finding_note(
        finding,
        "%zu files are held open by the program's own unclosed objects, with one descriptor "
        "each; even a closed file stays open while any of its objects is",
        open_file_count());
    handle_groups_note(&groups, finding);
    note_descriptors(finding);
    note_remaining(finding, 1);
    finding_fix(finding, FIX_CLOSE_IDS_OR_RAISE_LIMIT);
    finding_number(finding, "files", open_file_count());
}

COLD static void check_surviving_descriptors(const struct call *call, struct findings *out)
{
    static uint32_t warned;
    struct survivors survivors = descriptors_surviving();

    if (survivors.cycles < CYCLES_TO_BE_SURE || warned == record_generation)
        return;
    warned = record_generation;
    struct finding *finding =
        finding_add(out, CHECK_DESCRIPTOR_LEAK, "lower-layer",
                    "descriptors survive each open and close of an HDF5 file, and will run out");
    blame_lower_layer(finding, &survivors);
    finding_about(finding, call_file(call), NULL);
    if (call->handle)
        finding_locate(finding, site_location(call->handle->file->opened_at));
}

/* Whether many of the descriptors in use are those of open HDF5 files. The number of those files
 * does not tell, since one in memory has none. */
static bool ids_explain(int used)
{
    struct entry *files = NULL;
    struct descriptor_identity identity;
    struct stat status;
    int held = 0;

    for (struct handle *handle = handles_first(); handle; handle = table_next(handle)) {
        if (stat(handle_file_path(handle), &status) == 0)
            table_get(&files, hash_mix(hash_mix(0, status.st_dev), status.st_ino), sizeof *files);
    }
    for (int descriptor = 0; descriptor < used; descriptor++)
        held += descriptor_identify(descriptor, &identity) &&
                table_find(files, hash_mix(hash_mix(0, identity.device), identity.inode));
    table_free(&files, NULL);
    return held >= FILES_WORTH_BLAMING && 4 * held >= used;
}

ASIDE static void check_held_descriptors(const struct call *call, struct findings *out)
{
    static uint32_t warned;
    static int acquitted_at;
    int limit = descriptor_limit(), used = descriptor_lowest_free();

    if (warned == record_generation || limit - used > (int)larger(4, (uint64_t)limit / 10) ||
        used == acquitted_at)
        return;
    if (!ids_explain(used)) {
        acquitted_at = used;
        return;
    }
    warned = record_generation;
    struct finding *finding =
        finding_add(out, CHECK_DESCRIPTOR_LEAK, "open-ids",
                    "open HDF5 files have nearly used up the process's descriptors");
    blame_ids(finding);
    finding_about(finding, call_file(call), NULL);
}

/* MPI-IO and some drivers do not pass errno on, and MPI-IO needs a few descriptors at once. */
static bool ran_out_silently(const struct call *call, int limit)
{
    if (call->at.object || call->failure->system_error)
        return false;
    descriptors_list(&in_use);
    return limit - in_use.count < (failure_mentions(call->failure, "MPI_File_open") ? 4 : 1);
}

static bool check_descriptors_exhausted(const struct call *call, struct findings *out)
{
    int limit = descriptor_limit();

    if (call->failure->system_error != EMFILE && !ran_out_silently(call, limit))
        return false;
    struct survivors survivors = descriptors_surviving();
    bool by_ids = ids_explain(limit), by_layer = survivors.cycles >= CYCLES_TO_BE_SURE;
    struct finding *finding = failure_finding(
        out, by_ids || by_layer ? CHECK_DESCRIPTOR_LEAK : CHECK_FILE_OPEN_FAILED,
        "no-descriptor-left", call, "the process has no descriptor left (\"Too many open files\")");
    if ((by_ids || by_layer) && out->failure_shown)
        finding_rate(finding, SEVERITY_ERROR);
    if (by_ids) {
        blame_ids(finding);
    } else if (by_layer) {
        blame_lower_layer(finding, &survivors);
    } else {
        note_descriptors(finding);
        finding_note(finding,
                     "few of them belong to open HDF5 files; the rest are the program's own");
        finding_fix(finding, FIX_CLOSE_DESCRIPTORS);
    }
    return true;
}

extern const struct checker descriptor_leak_checker;

/* Whether the descriptors were watched as the handle's file was opened. */
static bool *is_watched(const struct handle *handle)
{
    return file_state(&descriptor_leak_checker, handle->file);
}

static bool has_used_virtual;

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)transfer, (void)out;
    has_used_virtual = true;
}

static bool is_wanted(void)
{
    return check_is_on(CHECK_DESCRIPTOR_LEAK) && !session_is_closing();
}

static void before(struct call *call, struct findings *out)
{
    (void)out;
    if (!is_wanted())
        return;
    if (call_is(call, OPENS_FILE))
        descriptors_before_open();
    else if (call->handle && !call->handle->file->attached && *is_watched(call->handle) &&
             (uses_internals || !(has_mounted || has_used_virtual)) &&
             !file_outlives(call->at.object, call->at.type))
        descriptors_before_close();
}

static void after(struct call *call, struct findings *out)
{
    static size_t most_files;

    if (!is_wanted())
        return;
    if (call->opened && descriptors_are_watched())
        *is_watched(call->opened) = true;
    if (descriptors_are_watched() && descriptors_after(call))
        check_surviving_descriptors(call, out);
    if (call->opened && open_file_count() > most_files && (most_files = open_file_count()) > 1)
        check_held_descriptors(call, out);
}

const struct checker descriptor_leak_checker = {DOES_CLOSE | OPENS_FILE,
                                                TRANSFER_VIRTUAL,
                                                .file_state = sizeof(bool),
                                                .before = before,
                                                .after_transfer = after_transfer,
                                                .explain = check_descriptors_exhausted,
                                                .after = after};
