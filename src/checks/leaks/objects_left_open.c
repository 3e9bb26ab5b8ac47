#include "checks/leaks/objects_left_open.h"

#include "checks/leaks/handle_groups.h"

static bool is_between(struct handle *handle, void *marks)
{
    const uint64_t *range = marks;

    return handle->opened_at && handle->serial > range[0] && handle->serial <= range[1];
}

void check_objects_left_open(uint64_t first_mark, uint64_t last_mark, struct findings *out)
{
    struct entry *groups = handles_group(is_between, (uint64_t[]){first_mark, last_mark});

    for (const struct handle_group *group = (void *)groups; group; group = table_next(group)) {
        struct finding *finding =
            finding_add(out, CHECK_OBJECT_LEAK, "outlived-test",
                        "%zu %s%s opened here outlived the test: %s", group->count,
                        object_kind(group->type), plural(group->count), handle_group_names(group));
        finding_fix(finding, FIX_USE_WITH_BLOCK_OR_FIXTURE);
        handle_group_locate(group, finding);
        finding_number(finding, "ids", group->count);
    }
    handle_groups_free(&groups);
}
