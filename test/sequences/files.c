/* The open ids, and the steps on files, groups and links. There are few names, so that they are
 * often reused, taken or missing. */
#include "sequence.h"

#include <unistd.h>

enum {
    FILES = 3,
    GROUPS = 2,
    DATASETS = 5
};

static struct slot slots[FILES + GROUPS + DATASETS] = {
    {"f0", 0}, {"f1", 0}, {"f2", 0}, {"g0", 0}, {"g1", 0},
    {"d0", 0}, {"d1", 0}, {"d2", 0}, {"d3", 0}, {"d4", 0},
};

static struct slot *any_open(unsigned first, unsigned count)
{
    unsigned start = below(count);

    for (unsigned i = 0; i < count; i++)
        if (slots[first + (start + i) % count].id)
            return &slots[first + (start + i) % count];
    return NULL;
}

struct slot *any_dataset_slot(void)
{
    return &slots[FILES + GROUPS + below(DATASETS)];
}

struct slot *any_dataset(void)
{
    return any_open(FILES + GROUPS, DATASETS);
}

struct slot *any_file(void)
{
    return any_open(0, FILES);
}

struct slot *any_location(void)
{
    return any_open(0, FILES + GROUPS);
}

bool is_held(hid_t dataset)
{
    H5O_info2_t wanted, held;

    REQUIRE(H5Oget_info3(dataset, &wanted, H5O_INFO_BASIC) >= 0);
    for (size_t i = FILES + GROUPS; i < LENGTH(slots); i++)
        if (slots[i].id && H5Oget_info3(slots[i].id, &held, H5O_INFO_BASIC) >= 0 &&
            held.fileno == wanted.fileno && !memcmp(&held.token, &wanted.token, sizeof held.token))
            return true;
    return false;
}

const char *any_path(void)
{
    static const char *const paths[] = {"x", "x", "y", "y", "z", "/x", "g/x", "/g/y", "g"};

    return PICK(paths);
}

static const char *latest_path = "x";

const char *used_path(void)
{
    return ONE_IN(3) ? any_path() : latest_path;
}

void note_used_path(const char *path)
{
    latest_path = path;
}

const char *any_file_name(void)
{
    static const char *const names[] = {"one.h5", "one.h5", "two.h5", "../b/one.h5"};

    return PICK(names);
}

static void close_slot(struct slot *slot)
{
    if (!slot || !slot->id)
        return;
    if (slot < slots + FILES)
        CALL(H5Fclose(slot->id), "%s", slot->name);
    else if (slot < slots + FILES + GROUPS)
        CALL(H5Gclose(slot->id), "%s", slot->name);
    else
        CALL(H5Dclose(slot->id), "%s", slot->name);
    slot->id = 0;
}

void keep(struct slot *slot, hid_t id)
{
    if (id < 0)
        return;
    close_slot(slot);
    slot->id = id;
}

void close_files(void)
{
    for (int i = 0; i < FILES; i++)
        close_slot(&slots[i]);
}

void close_all(void)
{
    for (struct slot *slot; (slot = any_open(0, LENGTH(slots)));)
        close_slot(slot);
    CALL(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_GROUP | H5F_OBJ_DATASET), "all");
}

void step_close(void)
{
    if (!ONE_IN(8)) {
        close_slot(any_open(0, LENGTH(slots)));
        return;
    }
    close_all();
    step_open_file();
}

static void create_in(struct slot *file, const char *name)
{
    bool latest = ONE_IN(2), exclusive = ONE_IN(3);
    hid_t fcpl = timeless(H5P_FILE_CREATE), fapl = H5Pcreate(H5P_FILE_ACCESS);

    H5Pset_libver_bounds(fapl, latest ? H5F_LIBVER_LATEST : H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
    keep(file, CALL(H5Fcreate(name, exclusive ? H5F_ACC_EXCL : H5F_ACC_TRUNC, fcpl, fapl),
                    "%s = %s, %s, %s", file->name, name, exclusive ? "EXCL" : "TRUNC",
                    latest ? "latest" : "earliest"));
    CLOSE(fcpl, fapl);
}

void step_create_file(void)
{
    struct slot *file = &slots[below(FILES)];

    create_in(file, any_file_name());
}

void step_open_file(void)
{
    struct slot *file = &slots[below(FILES)];
    const char *name = any_file_name();
    bool writable = !ONE_IN(5);

    keep(file, CALL(H5Fopen(name, writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, H5P_DEFAULT),
                    "%s = %s, %s", file->name, name, writable ? "RDWR" : "RDONLY"));
    if (!any_file())
        step_create_file();
}

void step_reopen_file(void)
{
    struct slot *old = any_file(), *file = &slots[below(FILES)];

    if (old)
        keep(file, CALL(H5Freopen(old->id), "%s = %s", file->name, old->name));
}

void step_rename_file(void)
{
    const char *from = any_file_name(), *to = any_file_name();

    CALL(rename(from, to), "%s, %s", from, to);
}

void step_change_folder(void)
{
    const char *folder = ONE_IN(2) ? "../a" : "../b";

    CALL(chdir(folder), "%s", folder);
}

void step_flush(void)
{
    struct slot *any = any_open(0, LENGTH(slots));

    if (any)
        CALL(H5Fflush(any->id, H5F_SCOPE_GLOBAL), "%s", any->name);
}

void step_mount(void)
{
    struct slot *parent = any_file(), *child = &slots[below(FILES)];

    if (!parent)
        return;
    if (ONE_IN(4)) {
        CALL(H5Funmount(parent->id, "g"), "%s, g", parent->name);
        return;
    }
    /* Only a new file is mounted, since HDF5 misses a cycle through two ids of one file. */
    hid_t old = child->id;
    if (child == parent)
        return;
    create_in(child, "two.h5");
    if (child->id == old)
        return;
    hid_t gcpl = timeless(H5P_GROUP_CREATE);
    keep(&slots[FILES], CALL(H5Gcreate2(parent->id, "g", H5P_DEFAULT, gcpl, H5P_DEFAULT),
                             "g0 = %s, g", parent->name));
    CALL(H5Fmount(parent->id, "g", child->id, H5P_DEFAULT), "%s, g, %s", parent->name, child->name);
    CLOSE(gcpl);
}

void step_group(void)
{
    struct slot *at = any_location(), *group = &slots[FILES + below(GROUPS)];
    const char *path = ONE_IN(4) ? any_path() : "g";

    if (!at)
        return;
    hid_t gcpl = timeless(H5P_GROUP_CREATE);
    if (ONE_IN(4))
        keep(group,
             CALL(H5Gopen2(at->id, path, H5P_DEFAULT), "%s = %s, %s", group->name, at->name, path));
    else
        keep(group, CALL(H5Gcreate2(at->id, path, H5P_DEFAULT, gcpl, H5P_DEFAULT), "%s = %s, %s",
                         group->name, at->name, path));
    CLOSE(gcpl);
}

void step_link(void)
{
    struct slot *at = any_location(), *dataset = any_dataset();
    const char *path = any_path(), *target = used_path(), *file = any_file_name();
    unsigned kind = below(4);

    if (!at)
        return;
    if (kind == 0)
        CALL(H5Lcreate_soft(target, at->id, path, H5P_DEFAULT, H5P_DEFAULT), "%s, %s, %s", target,
             at->name, path);
    else if (kind == 1)
        CALL(H5Lcreate_external(file, target, at->id, path, H5P_DEFAULT, H5P_DEFAULT),
             "%s, %s, %s, %s", file, target, at->name, path);
    else if (kind == 2 && dataset)
        CALL(H5Olink(dataset->id, at->id, path, H5P_DEFAULT, H5P_DEFAULT), "%s, %s, %s",
             dataset->name, at->name, path);
    else if (dataset) /* By name, HDF5 would crash on a target behind an external link. */
        CALL(H5Lcreate_hard(dataset->id, ".", at->id, path, H5P_DEFAULT, H5P_DEFAULT),
             "%s, ., %s, %s", dataset->name, at->name, path);
}

/* From a file, since HDF5 crashes on a move from a group that has lost its name. */
void step_move(void)
{
    struct slot *at = any_file();
    const char *from = ONE_IN(8) ? "/source" : used_path(), *to = any_path();

    if (at)
        CALL(H5Lmove(at->id, from, at->id, to, H5P_DEFAULT, H5P_DEFAULT), "%s, %s, %s", at->name,
             from, to);
}

void step_delete(void)
{
    struct slot *at = any_location();
    const char *path = ONE_IN(8) ? "/source" : used_path();

    if (at)
        CALL(H5Ldelete(at->id, path, H5P_DEFAULT), "%s, %s", at->name, path);
}

void step_copy(void)
{
    struct slot *from = any_file(), *to = any_location();
    const char *path = any_path();

    if (from)
        CALL(H5Ocopy(from->id, "/source", to->id, path, H5P_DEFAULT, H5P_DEFAULT),
             "%s, /source, %s, %s", from->name, to->name, path);
}

void step_ask(void)
{
    struct slot *any = any_open(0, LENGTH(slots));
    const char *path = any_path();
    char name[256] = "";

    if (!any)
        return;
    CALL(H5Iget_name(any->id, name, sizeof name), "%s", any->name);
    printf("\tdata=%s", name);
    CALL(H5Lexists(any->id, path, H5P_DEFAULT), "%s, %s", any->name, path);
    CALL(H5Iget_ref(any->id), "%s", any->name);
    CALL(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_GROUP | H5F_OBJ_DATASET), "all");
}
