/* object-leak: a file, dataset, group, attribute or committed datatype was never closed.
 *
 * Any open object keeps its file open after H5Fclose, with its descriptor, its lock and data that
 * are not yet on the disk. Objects that outlive H5Fclose and are closed later are fine. In Python a
 * few handles that live until exit are normal, so there only 100 or more from one line count.
 *
 * Wrong:
 *     H5Gcreate2(file, "step", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
 * Right:
 *     H5Gclose(H5Gcreate2(file, "step", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
 */
#include "runtime/call_findings.h"

#include "checks/leaks/handle_groups.h"
#include "runtime/excused_leaks.h"

enum {
    NORMAL_IN_PYTHON = 99
};

/* References and the like make HDF5 open files for itself. */
static bool is_leaked(struct handle *handle, void *unused)
{
    const struct site *site = handle->opened_at;

    (void)unused;
    return site && !is_inherited(handle->generation) && !leaks_are_excused(site) &&
           !(handle->type == H5I_FILE && site->api && !string_starts(site->api, "H5F"));
}

static void report(const struct handle_group *group, struct findings *out)
{
    static const char *const closers[] = {[H5I_FILE] = "H5Fclose",
                                          [H5I_GROUP] = "H5Gclose",
                                          [H5I_DATATYPE] = "H5Tclose",
                                          [H5I_DATASET] = "H5Dclose",
                                          [H5I_ATTR] = "H5Aclose"};
    bool is_file = group->type == H5I_FILE, one = group->count == 1;
    struct finding *finding = finding_add(out, CHECK_OBJECT_LEAK, "never-closed",
                                          "%zu %s%s opened here %s never closed: %s", group->count,
                                          object_kind(group->type), plural(group->count),
                                          one ? "was" : "were", handle_group_names(group));

    if (!is_file)
        finding_note(finding, "%s %zu file%s open until HDF5 shut down: %s",
                     one ? "it kept" : "they kept", group->file_count, plural(group->file_count),
                     text_string(&group->files));
    if (group->site->in_python)
        finding_fix(finding, FIX_USE_WITH_BLOCK);
    else
        finding_fix(finding, is_file ? FIX_CLOSE_FILES : FIX_CLOSE_OBJECTS, closers[group->type]);
    handle_group_locate(group, finding);
    finding_number(finding, "ids", group->count);
}

static void check_object_leaks(struct findings *out)
{
    struct entry *groups = check_is_on(CHECK_OBJECT_LEAK) ? handles_group(is_leaked, NULL) : NULL;
    struct findings leaks = {0};

    /* Files come first, so that what is in them can hang under them. */
    for (int files = 1; files >= 0; files--)
        for (const struct handle_group *group = (void *)groups; group; group = table_next(group))
            if ((group->type == H5I_FILE) == files &&
                (!group->site->in_python || group->count > NORMAL_IN_PYTHON))
                report(group, &leaks);
    leaks_hold(&leaks, out);
    handle_groups_free(&groups);
}

const struct checker object_leak_checker = {.shutdown = check_object_leaks};
