/* Opens the file, and visits each of its objects once. */
#include "base/system.h"
#include "checks/performance/wasted_space.h"
#include "hooks/inspect/datasets.h"
#include "hooks/vol/connector.h"
#include "runtime/look_around.h"
#include "runtime/session.h"

enum {
    SLOWEST_ENTRIES = 1000 /* of an index, in a second */
};

/* A group whose members are being visited. They are kept on a list, since groups nest deeper than
 * a stack. */
struct level {
    hid_t group;
    size_t path_length, count, next;
    struct member {
        char *name;
        bool is_hard;
    } * members;
};

static struct entry *visited;
static struct level *levels;
static size_t depth;

static bool is_first_visit(const H5O_token_t *token)
{
    uint64_t key = hash_bytes(0, token, sizeof *token);

    return !table_find(visited, key) && must(table_add(&visited, key, sizeof *visited));
}

/* A link of a program's own kind can be followed only by that program. */
static herr_t add_member(hid_t group, const char *name, const H5L_info2_t *link, void *context)
{
    struct level *level = context;
    bool is_hard = link->type == H5L_TYPE_HARD;

    (void)group;
    walk.shared->ticks++;
    if (is_hard ? is_first_visit(&link->u.token) : link->type <= H5L_TYPE_EXTERNAL)
        *(struct member *)must(array_add(&level->members, &level->count, sizeof *level->members)) =
            (struct member){must(string_copy(name)), is_hard};
    return H5_ITER_CONT;
}

static bool read_attribute(hid_t attribute)
{
    hid_t type = more.Aget_type(attribute), space = more.Aget_space(attribute);
    hssize_t count = binding.Sget_select_npoints(space);
    void *values = type < 0 || count < 0
                       ? NULL
                       : calloc(larger((uint64_t)count, 1), larger(binding.Tget_size(type), 1));
    bool is_read = values && more.Aread(attribute, type, values) >= 0;

    if (is_read && count && values_are_variable(type))
        values_release(type, space, values, (uint64_t)count);
    free(values);
    binding.Sclose(space);
    binding.Tclose(type);
    return is_read;
}

static herr_t visit_attribute(hid_t object, const char *name, const H5A_info_t *info, void *unused)
{
    hid_t attribute = more.Aopen(object, name, H5P_DEFAULT);

    (void)info, (void)unused;
    walk.shared->ticks++;
    if (attribute >= 0 && read_attribute(attribute))
        tally_add(&walk.shared->tally.attributes, 1);
    else
        step_failed();
    more.Aclose(attribute);
    return H5_ITER_CONT;
}

/* HDF5 goes through the object's whole index for this, in one call. */
static void measure(hid_t object, uint64_t entries)
{
    H5O_native_info_t info = {0};

    walk.shared->allowance = entries / SLOWEST_ENTRIES;
    session_enter();
    walk.measures_space =
        more.Oget_native_info(object, &info, H5O_NATIVE_INFO_HDR | H5O_NATIVE_INFO_META_SIZE) >= 0;
    session_leave();
    walk.used += info.hdr.space.total + info.meta_size.obj.index_size +
                 info.meta_size.obj.heap_size + info.meta_size.attr.index_size +
                 info.meta_size.attr.heap_size;
}

static void enter_group(hid_t group)
{
    struct level *level = must(array_add(&levels, &depth, sizeof *levels));

    *level = (struct level){group, walk.path.length};
    if (!step_begin("listing"))
        return;
    if (more.Literate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_member, level) < 0)
        step_failed();
    else
        tally_add(&walk.shared->tally.groups, 1);
}

/* What a soft or external link leads to is only opened: it has a hard link, here or elsewhere. */
static void visit(hid_t group, const struct member *member)
{
    if (!step_begin("opening"))
        return;
    hid_t object = more.Oopen(group, member->name, H5P_DEFAULT);
    if (object < 0) {
        step_failed();
        return;
    }
    H5I_type_t type = member->is_hard ? binding.Iget_type(object) : H5I_BADID;
    if (member->is_hard && step_begin("reading the attributes of") &&
        more.Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit_attribute, NULL) < 0)
        step_failed();
    uint64_t entries = type == H5I_DATASET ? inspect_dataset(object) : 0;
    if (type == H5I_GROUP) {
        enter_group(object);
        entries = levels[depth - 1].count;
    }
    if (member->is_hard && step_begin("measuring") && walk.measures_space)
        measure(object, entries);
    if (type != H5I_GROUP)
        more.Oclose(object);
}

static void visit_members(void)
{
    while (depth) {
        struct level level = levels[depth - 1];
        /* A chain of groups thus keeps only one of them open. */
        bool is_last = ++levels[depth - 1].next >= level.count;
        depth -= is_last;
        if (level.count) {
            const struct member *member = &level.members[level.next];
            walk.path.length = level.path_length;
            text_format(&walk.path, "%s%s", level.path_length > 1 ? "/" : "", member->name);
            visit(level.group, member);
            free(member->name);
        }
        if (is_last) {
            more.Oclose(level.group);
            free(level.members);
        }
    }
}

static void check_space(hid_t file, uint64_t size)
{
    struct findings found = {0};
    H5F_info2_t info;
    hsize_t user_block = 0;

    session_enter();
    if (more.Pget_userblock(more.Fget_create_plist(file), &user_block) >= 0 &&
        more.Fget_info2(file, &info) >= 0)
        check_wasted_space(walk.file, size,
                           walk.used + user_block + info.super.super_size +
                               info.super.super_ext_size + info.sohm.hdr_size +
                               info.sohm.msgs_info.index_size + info.sohm.msgs_info.heap_size,
                           &found);
    findings_publish(&found);
}

static void walk_file(void)
{
    hid_t access = binding.Pcreate(binding.Pget_class(*binding.P_LST_FILE_ACCESS_ID_g));
    H5O_info2_t root;
    hsize_t size = 0;

    /* Room for one chunk, however large, so that it is decoded once for all its slabs. */
    more.Pset_cache(access, 0, 1, SIZE_MAX, 1);
    if (!step_begin("opening"))
        return;
    hid_t file = binding.Fopen(walk.file, 0, access);
    if (file < 0) {
        step_failed();
        return;
    }
    walk.shared->has_opened = true;
    more.Fget_filesize(file, &size);
    walk.measures_space = size >= WASTED_SPACE_THAT_MATTERS && !walk.shared->crashes;
    text_add(&walk.path, "/");
    if (!step_begin("opening"))
        return;
    /* If this fails, so does the visit, which says why. */
    session_enter();
    if (more.Oget_info3(file, &root, H5O_INFO_BASIC) >= 0)
        is_first_visit(&root.token);
    session_leave();
    visit(file, &(struct member){"/", true});
    visit_members();
    text_clear(&walk.path);
    if (step_begin("measuring") && walk.measures_space)
        check_space(file, size);
}

/* Keeps what explains a failure, and the walk's own findings. Other checks would speak of the walk
 * and not of the file. A file that only needs something else to be whole gets a warning. */
static bool edit_finding(struct finding *finding, const struct findings *list, struct site *site)
{
    bool is_absent =
        finding->check == CHECK_FILTER_UNAVAILABLE || finding->check == CHECK_NAME_NOT_FOUND;

    walk.lacks_filter |= finding->check == CHECK_FILTER_UNAVAILABLE;
    if (finding->severity == SEVERITY_NOTE || is_absent)
        finding->severity = is_absent ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding->location = NULL;
    /* Failures that HDF5 words alike lie in different places. */
    if (site && site->failures < FAILURES_LOOKED_INTO)
        finding->cause = 0;
    if (site && walk.is_repeating)
        site->failures = 0;
    return list->failed_call && !walk.is_repeating;
}

/* Returns at once if no HDF5 has loaded this connector. The caller is about to exit, so the file is
 * not closed. */
EXPORTED void h5san_binding_inspect(const char *file, struct inspection *shared)
{
    bool is_bound = native != NULL;

#define PUBLIC(name) is_bound = is_bound && address_load(host.handle, "H5" #name, &more.name);
#include "hooks/inspect/functions.def"
    if (!is_bound)
        return;
    walk = (struct walk){shared, file};
    shared->has_started = true;
    binding.Eset_auto2(H5E_DEFAULT, NULL, NULL);
    sink_editor = edit_finding;
    walk_file();
    session_enter();
    record_finish(0);
    shared->has_finished = true;
}
