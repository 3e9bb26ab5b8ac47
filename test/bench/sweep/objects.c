/* Cases on files, groups, links and attributes. */
#include "sweep.h"

#include <string.h>

static char path[1 << 14];

static void open_files(void)
{
    for (hsize_t i = 0; i < size; i++)
        ids[i] = keep(new_file(numbered("held", i)));
    MUST(H5Fclose(new_file("closed.h5")));
}

static void open_datasets(void)
{
    empty_file();
    for (hsize_t i = 0; i < size; i++) {
        ids[i] = keep(new_dataset(file, numbered("data", i), DOUBLE, 8, 0));
        MUST(H5Dwrite(ids[i], DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    }
    MUST(H5Fclose(new_file("closed.h5")));
}

static void create_file(void)
{
    MUST(H5Fclose(new_file(numbered("made", number))));
}

static void open_file(void)
{
    MUST(H5Fclose(MUST(H5Fopen("closed.h5", H5F_ACC_RDONLY, PLAIN))));
}

static void reopen_file(void)
{
    MUST(H5Fclose(MUST(H5Freopen(file))));
}

static void flush_file(void)
{
    MUST(H5Dwrite(ids[number % size], DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Fflush(file, H5F_SCOPE_LOCAL));
}

static void flush_dataset(void)
{
    MUST(H5Dwrite(ids[number % size], DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Dflush(ids[number % size]));
}

static void query_file(void)
{
    char name[64];
    hsize_t bytes;
    unsigned intent;

    MUST(H5Fget_name(ids[number % size], name, sizeof name));
    MUST(H5Fget_filesize(ids[number % size], &bytes));
    MUST(H5Fget_intent(ids[number % size], &intent));
}

static void count_objects(void)
{
    MUST(H5Fget_obj_count(file, H5F_OBJ_ALL));
}

static void read_only_datasets(void)
{
    members();
    hid_t copy = new_file("closed.h5");
    MUST(H5Ocopy(file, "group", copy, "group", PLAIN, PLAIN));
    MUST(H5Fclose(copy));
    file = keep(H5Fopen("closed.h5", H5F_ACC_RDONLY, PLAIN));
    group = keep(H5Gopen2(file, "group", PLAIN));
    dataset = keep(H5Dopen2(file, "group/sample_000000000000", PLAIN));
}

static void refresh_dataset(void)
{
    MUST(H5Drefresh(dataset));
    MUST(H5Dread(dataset, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
}

const struct sweep_case file_cases[] = {
    {"create-file", "open files", 1, open_files, create_file, 4, 0},
    {"open-file", "open files", 1, open_files, open_file, 8, 0},
    {"open-file-by-handles", "open datasets", 3, open_datasets, open_file, 4, 0},
    {"reopen-file", "open datasets", 3, open_datasets, reopen_file, 20, 0},
    {"flush-file", "open datasets", 3, open_datasets, flush_file, 10, 0},
    {"flush-dataset", "open datasets", 3, open_datasets, flush_dataset, 20, 0},
    {"refresh-dataset", "members", 5, read_only_datasets, refresh_dataset, 20, 0},
    {"query-file", "open files", 1, open_files, query_file, 100, 0},
    {"count-objects", "open datasets", 3, open_datasets, count_objects, 100, SHRINKS},
    {NULL}};

static void create_group(void)
{
    MUST(H5Gclose(MUST(H5Gcreate2(group, numbered("new", number), PLAIN, PLAIN, PLAIN))));
}

static void open_group(void)
{
    MUST(H5Gclose(MUST(H5Gopen2(file, "group", PLAIN))));
}

static void open_dataset(void)
{
    MUST(H5Dclose(MUST(H5Dopen2(group, numbered("sample", number % size), PLAIN))));
}

static void open_and_read(void)
{
    hid_t opened = MUST(H5Dopen2(group, numbered("sample", number % size), PLAIN));

    MUST(H5Dread(opened, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Dclose(opened));
}

static void ask_link(void)
{
    MUST(H5Lexists(group, numbered("sample", number * 7 % (2 * size)), PLAIN));
}

static void describe_object(void)
{
    H5O_info2_t info;

    MUST(H5Oget_info_by_name3(group, numbered("sample", number % size), &info, H5O_INFO_BASIC,
                              PLAIN));
}

static void change_links(void)
{
    MUST(H5Lcreate_soft("/data", group, "first", PLAIN, PLAIN));
    MUST(H5Lmove(group, "first", group, "second", PLAIN, PLAIN));
    MUST(H5Ldelete(group, "second", PLAIN));
}

static void delete_and_write(void)
{
    MUST(H5Dclose(new_dataset(file, "old", DOUBLE, 8, 0)));
    MUST(H5Ldelete(file, "old", PLAIN));
    for (hsize_t i = 0; i < 4; i++)
        MUST(H5Dwrite(ids[(4 * number + i) % size], DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
}

static void copy_object(void)
{
    MUST(H5Ocopy(file, "data", group, numbered("copy", number), PLAIN, PLAIN));
}

static herr_t pass_link(hid_t parent, const char *name, const H5L_info2_t *info, void *data)
{
    (void)parent, (void)name, (void)info, (void)data;
    return 0;
}

static void iterate_links(void)
{
    MUST(H5Literate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, pass_link, NULL));
}

static herr_t pass_object(hid_t parent, const char *name, const H5O_info2_t *info, void *data)
{
    (void)parent, (void)name, (void)info, (void)data;
    return 0;
}

static void visit_objects(void)
{
    MUST(H5Ovisit3(file, H5_INDEX_NAME, H5_ITER_NATIVE, pass_object, NULL, H5O_INFO_BASIC));
}

static void follow_reference(void)
{
    H5R_ref_t reference;

    MUST(H5Rcreate_object(group, numbered("sample", number % size), PLAIN, &reference));
    hid_t opened = MUST(H5Ropen_object(&reference, PLAIN, PLAIN));
    MUST(H5Dread(opened, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Dclose(opened));
    MUST(H5Rdestroy(&reference));
}

static void external_link(void)
{
    members();
    file = keep(new_file("links.h5"));
    MUST(H5Lcreate_external("scratch.h5", "group", file, "group", PLAIN, PLAIN));
}

static void deep_path(void)
{
    char *end = path;

    empty_file();
    group = file;
    for (hsize_t i = 0; i < size; i++) {
        group = keep(H5Gcreate2(group, "level", PLAIN, PLAIN, PLAIN));
        end += sprintf(end, "/level");
    }
}

static void long_name(void)
{
    empty_file();
    memset(path, 'n', size);
    path[size] = '\0';
    group = keep(H5Gcreate2(file, path, PLAIN, PLAIN, PLAIN));
}

static void open_path(void)
{
    MUST(H5Gclose(MUST(H5Gopen2(file, path, PLAIN))));
}

static void create_and_write(void)
{
    hid_t made = new_dataset(group, numbered("new", number), DOUBLE, 8, 0);

    MUST(H5Dwrite(made, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Dclose(made));
}

const struct sweep_case name_cases[] = {
    {"create-group", "members", 200, members, create_group, 40, 0},
    {"create-dataset", "members", 200, members, create_and_write, 40, 0},
    {"open-group", "members", 200, members, open_group, 100, 0},
    {"open-dataset", "members", 200, members, open_dataset, 50, 0},
    {"open-and-read", "members", 200, members, open_and_read, 50, 0},
    {"link-exists", "members", 200, members, ask_link, 100, 0},
    {"object-info", "members", 200, members, describe_object, 100, 0},
    {"change-links", "members", 200, members, change_links, 30, 0},
    {"delete-and-write", "open datasets", 4, open_datasets, delete_and_write, 100, 0},
    {"copy-object", "members", 200, members, copy_object, 20, 0},
    {"iterate-links", "members", 20, members, iterate_links, 100, SHRINKS},
    {"visit-objects", "members", 20, members, visit_objects, 10, SHRINKS},
    {"references", "members", 200, members, follow_reference, 50, 0},
    {"external-link", "members", 20, external_link, open_group, 10, 0},
    {"open-deep-path", "levels", 3, deep_path, open_path, 100, SHRINKS},
    {"create-in-deep-path", "levels", 3, deep_path, create_and_write, 30, 0},
    {"open-long-name", "letters", 30, long_name, open_path, 50, 0},
    {"create-in-long-name", "letters", 30, long_name, create_and_write, 30, 0},
    {NULL}};

static void create_attribute(void)
{
    hid_t made = MUST(H5Acreate2(group, numbered("new", number), DOUBLE, scalar, PLAIN, PLAIN));

    MUST(H5Awrite(made, DOUBLE, values));
    MUST(H5Aclose(made));
}

static void read_attribute(void)
{
    double value;
    hid_t opened = MUST(H5Aopen(group, numbered("sample", number % size), PLAIN));

    MUST(H5Aread(opened, DOUBLE, &value));
    MUST(H5Aclose(opened));
}

static void ask_attribute(void)
{
    MUST(H5Aexists(group, numbered("sample", number * 7 % (2 * size))));
}

static void replace_attribute(void)
{
    create_attribute();
    MUST(H5Arename(group, numbered("new", number), "old"));
    MUST(H5Adelete(group, "old"));
}

static herr_t pass_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *data)
{
    (void)owner, (void)name, (void)info, (void)data;
    return 0;
}

static void iterate_attributes(void)
{
    MUST(H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, pass_attribute, NULL));
}

static void large_attribute(void)
{
    empty_file();
    *ids = keep(H5Acreate2(file, "large", DOUBLE, keep(line_space(size)), PLAIN, PLAIN));
}

static void rewrite_attribute(void)
{
    MUST(H5Awrite(*ids, DOUBLE, values));
    MUST(H5Aread(*ids, DOUBLE, values));
}

const struct sweep_case attribute_cases[] = {
    {"create-attribute", "attributes", 20, attributes, create_attribute, 40, 0},
    {"read-attribute", "attributes", 20, attributes, read_attribute, 50, 0},
    {"attribute-exists", "attributes", 20, attributes, ask_attribute, 100, 0},
    {"replace-attribute", "attributes", 20, attributes, replace_attribute, 20, 0},
    {"iterate-attributes", "attributes", 20, attributes, iterate_attributes, 20, SHRINKS},
    {"rewrite-attribute", "elements", 50, large_attribute, rewrite_attribute, 50, 0},
    {NULL}};
