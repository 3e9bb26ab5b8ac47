#include "runtime/put_off.h"

#include "runtime/call_findings.h"
#include "runtime/look_around.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum {
    EXPLAINED_AT_ONCE = 16,
    /* A line that has outlived this many closes as well misses something in file after file. */
    CLOSES_IN_FULL = 2
};

/* A failed call, without what lasts only while it is under way. */
struct kept_call {
    enum operation operation;
    struct site *site;
    int64_t number;
    uint64_t open_file, folder; /* the second is a hash of the current one, if there is no file */
    struct text path;           /* in a file, from its root */
    struct text attribute;
    bool has_attribute;
    struct failure failure;
};

/* One way of failing at one site. Its key is also the cause of the finding that counts it. */
struct habit {
    struct entry entry;
    unsigned explained;
    enum check check;
    char *variant;
    struct kept_call *latest;
    struct habit *next_waiting;
    bool is_waiting, is_counting;
};

static struct entry *habits;
static struct habit *waiting;

static uint64_t habit_key(const struct call *call)
{
    return hash_fold(call->failure->route + call->operation, (uintptr_t)call->site);
}

static uint64_t current_folder(void)
{
    static char folder[PATH_MAX];

    return hash_string(0, getcwd(folder, sizeof folder));
}

/* Whether it has failed on one name, by which it can be looked into later. */
static bool may_wait(const struct call *call, const struct findings *found)
{
    const struct failure *failure = call->failure;

    if (found->failure_shown || failure->is_damage || call->source.object || call->source.path ||
        call->text || !(call->at.path || call->attribute) || call->site->stacked || has_mounted)
        return false;
    if (!call->at.object)
        return failure->system_error == ENOENT;
    return !failure->system_error && call->handle && !handle_is_spare(call->handle);
}

/* A failed create explains the failures that follow from it, so each is needed. */
static bool is_trial(const struct call *call, const struct finding *finding)
{
    if (call_is(call, DOES_CREATE))
        return finding->check == CHECK_NAME_EXISTS;
    return finding->check == CHECK_NAME_NOT_FOUND || finding->check == CHECK_FILE_OPEN_FAILED ||
           (finding->check == CHECK_CALL_FAILED && call_is(call, DOES_OPEN));
}

void put_off_learn(const struct call *call, const struct findings *found)
{
    const struct finding *finding = found->first;

    if (!finding || finding->severity != SEVERITY_NOTE || !may_wait(call, found) ||
        !is_trial(call, finding))
        return;
    struct habit *habit = table_get(&habits, habit_key(call), sizeof *habit);
    if (habit && !habit->explained++) {
        habit->check = finding->check;
        habit->variant = string_copy(finding->variant);
    }
}

static bool keep(struct kept_call *kept, const struct call *call)
{
    kept->operation = call->operation;
    kept->site = call->site;
    kept->number = call->number;
    text_clear(&kept->path);
    text_clear(&kept->attribute);
    if ((kept->has_attribute = call->attribute))
        text_add(&kept->attribute, call->attribute);
    if (call->handle) {
        kept->open_file = call->handle->file->entry.key;
        handle_join(&kept->path, call->handle, call->at.path);
    } else {
        kept->folder = current_folder();
        text_add(&kept->path, call->at.path);
    }
    failure_copy(&kept->failure, call->failure);
    return !kept->path.failed && !kept->attribute.failed;
}

static void count(struct habit *habit, const struct call *call, struct findings *found)
{
    found->latest = call->attribute ? call->attribute : text_string(&habit->latest->path);
    if (finding_repeats(found, habit->entry.key)) {
        if (!habit->is_counting)
            finding_repeats_on(habit->entry.key, call_file(call), NULL);
        habit->is_counting = true;
        return;
    }
    habit->is_counting = false;
    struct finding *finding =
        finding_add(found, habit->check, habit->variant,
                    "%s failed on further names: after %d at this line that the program handled, "
                    "they are only counted",
                    call_name(call).text, EXPLAINED_AT_ONCE);
    finding_rate(finding, SEVERITY_NOTE);
    finding_leaves(finding, call->site->failure_leaves);
}

bool put_off(const struct call *call, struct findings *found)
{
    struct habit *habit = may_wait(call, found) ? table_find(habits, habit_key(call)) : NULL;

    if (!habit || habit->explained < EXPLAINED_AT_ONCE || sink_needs_each(habit->check) ||
        (call->handle && !handle_has_path(call->handle, call->at.path)))
        return false;
    if (!habit->latest && !(habit->latest = calloc(1, sizeof *habit->latest)))
        return false;
    if (!keep(habit->latest, call))
        return false;
    count(habit, call, found);
    if (!habit->is_waiting && habit->explained < FAILURES_LOOKED_INTO) {
        habit->is_waiting = true;
        habit->next_waiting = waiting;
        waiting = habit;
    }
    return true;
}

static void explain(struct habit *habit, struct handle *handle, bool is_concluding)
{
    const struct kept_call *kept = habit->latest;
    struct call call = {kept->operation,
                        .traits = operations[kept->operation].traits,
                        .at = {NULL, H5I_UNINIT, text_string(&kept->path)},
                        .attribute = kept->has_attribute ? text_string(&kept->attribute) : NULL,
                        .number = kept->number,
                        .failed = true,
                        .is_likely_handled = !is_concluding &&
                                             habit->explained >= EXPLAINED_AT_ONCE + CLOSES_IN_FULL,
                        .site = kept->site,
                        .handle = handle,
                        .failure = &kept->failure};
    struct findings found = {.failed_call = &call};

    if (!handle && kept->folder != current_folder())
        return;
    if (handle)
        call.at = (struct target){handle->object, handle->type, call.at.path};
    habit->explained++;
    checks_explain(&call, false, &found);
    if (found.first && !found.first->leaves)
        finding_leaves(found.first, kept->site->failure_leaves);
    sink_take_instead(&found, kept->site, habit->entry.key);
}

/* Explains what waits for the handle's file, or without one, what is about missing files. */
ASIDE static void catch_up(struct handle *handle, bool is_concluding)
{
    for (struct habit **link = &waiting, *habit; (habit = *link);) {
        const struct kept_call *kept = habit->latest;
        bool is_due = operations[kept->operation].traits & OPENS_FILE
                          ? !handle
                          : handle && kept->open_file == handle->file->entry.key;
        bool matters = sink_may_be_cause(habit->entry.key) && !has_mounted;
        if (is_due && matters)
            explain(habit, handle, is_concluding);
        habit->is_waiting = matters && !is_due;
        if (habit->is_waiting)
            link = &habit->next_waiting;
        else
            *link = habit->next_waiting;
    }
}

/* HDF5 can list a group only within a call that may hand out ids, as these closes are. */
void put_off_closing(struct handle *handle)
{
    if (RARELY(waiting) &&
        (handle->type == H5I_FILE || (handle->file->attached == 1 &&
                                      (handle->type == H5I_GROUP || handle->type == H5I_DATASET))))
        catch_up(handle, false);
}

static herr_t catch_up_in_visit(hid_t id, const char *name, const H5O_info2_t *info, void *handle)
{
    (void)id, (void)name, (void)info;
    catch_up(handle, true);
    return H5_ITER_STOP;
}

static bool waits_for(const struct open_file *file)
{
    const struct habit *habit = waiting;

    while (habit && habit->latest->open_file != file->entry.key)
        habit = habit->next_waiting;
    return habit;
}

/* A visit is such a call too. A file that ranks share is not looked into, so it needs none. */
static herr_t conclude_for(hid_t id, void *unused)
{
    struct handle *handle = handle_find(h5()->VLobject(id));

    (void)unused;
    if (!handle || !waits_for(handle->file))
        return H5_ITER_CONT;
    if (handle->file->uses_mpi && handle->file->rank_count != 1)
        catch_up(handle, true);
    else
        h5()->Ovisit3(id, H5_INDEX_NAME, H5_ITER_NATIVE, catch_up_in_visit, handle, H5O_INFO_BASIC);
    return H5_ITER_CONT;
}

void put_off_conclude(void)
{
    static const H5I_type_t kinds[] = {H5I_FILE, H5I_GROUP, H5I_DATASET};

    catch_up(NULL, true);
    for (size_t i = 0; waiting && i < LENGTH(kinds); i++)
        h5()->Iiterate(kinds[i], conclude_for, NULL);
    for (; waiting; waiting = waiting->next_waiting)
        waiting->is_waiting = false;
}
