#include "checks/leaks/handle_groups.h"

#include "runtime/call_names.h"

#include <unistd.h>

enum {
    GROUPS_SHOWN = 5,
    NAMES_SHOWN = 4
};

static void list_name(struct text *list, size_t position, const char *name)
{
    if (position <= NAMES_SHOWN)
        text_separate(list, ", ");
    if (position <= NAMES_SHOWN)
        text_add(list, position < NAMES_SHOWN ? name : "...");
}

static void add_to_group(struct handle_group *group, struct handle *handle)
{
    char attribute[256];

    if (!group->count) {
        group->site = handle->opened_at;
        group->type = handle->type;
        group->first = handle;
    }
    if (handle->type == H5I_ATTR && group->count <= NAMES_SHOWN)
        attribute_name(handle->object, attribute, sizeof attribute);
    if (handle->type != H5I_FILE && group->count <= NAMES_SHOWN) {
        const char *name = handle->type == H5I_ATTR ? attribute : handle_name(handle);
        if (strcmp(text_string(&group->names), name) != 0)
            list_name(&group->names, group->count, name);
    }
    if (!table_find(group->files_seen, handle->file->entry.key) &&
        table_add(&group->files_seen, handle->file->entry.key, sizeof(struct entry)))
        list_name(&group->files, group->file_count++, handle->file->file->name);
    group->count++;
}

static int largest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(((const struct handle_group *)b)->count,
                           ((const struct handle_group *)a)->count);
}

struct entry *handles_group(bool (*wanted)(struct handle *handle, void *context), void *context)
{
    struct entry *groups = NULL;

    for (struct handle *handle = handles_first(); handle; handle = table_next(handle)) {
        uint64_t key = hash_mix((uintptr_t)handle->opened_at, (uint64_t)handle->type);
        struct handle_group *group =
            wanted(handle, context) ? table_get(&groups, key, sizeof *group) : NULL;
        if (group)
            add_to_group(group, handle);
    }
    table_sort(&groups, largest_first);
    return groups;
}

static void free_group(void *entry)
{
    struct handle_group *group = entry;

    text_free(&group->names);
    text_free(&group->files);
    table_free(&group->files_seen, NULL);
}

void handle_groups_free(struct entry **groups)
{
    table_free(groups, free_group);
}

const char *handle_group_names(const struct handle_group *group)
{
    return text_string(group->type == H5I_FILE ? &group->files : &group->names);
}

void handle_group_locate(const struct handle_group *group, struct finding *finding)
{
    finding_about(finding, group->first->file->file->name,
                  group->type == H5I_FILE ? NULL : handle_name(group->first));
    finding_locate(finding, site_location(group->site));
    /* There, closing the file closes all that is in it. */
    if (group->site->through_netcdf || group->site->in_python)
        finding_shares(finding, hash_mix(hash_string((uint64_t)getpid(), "left open"),
                                         (uintptr_t)group->first->file->opened_at));
}

void handle_groups_note(struct entry **groups, struct finding *finding)
{
    size_t shown = 0;

    for (struct handle_group *group = (void *)*groups; group && shown++ < GROUPS_SHOWN;
         group = table_next(group)) {
        struct text place = {0};
        bool sees_ids = !speaks(language_of(site_location(group->site)), IN_HIGH_LEVEL);
        site_format(&place, group->site);
        finding_note(finding, "%zu %s%s%s (%s), opened at %s", group->count,
                     object_kind(group->type), sees_ids ? " id" : "", plural(group->count),
                     handle_group_names(group), text_string(&place));
        text_free(&place);
    }
    if (table_count(*groups) > GROUPS_SHOWN)
        finding_note(finding, "and others from %zu more lines",
                     table_count(*groups) - GROUPS_SHOWN);
    handle_groups_free(groups);
}
