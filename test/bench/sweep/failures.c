/* Cases of calls that fail, where the program expects that and goes on. */
#include "sweep.h"

#include <sys/stat.h>

static void miss_group(void)
{
    MUST_FAIL(H5Gopen2(group, numbered("result", number), PLAIN));
}

static void miss_dataset(void)
{
    MUST_FAIL(H5Dopen2(group, numbered("result", number), PLAIN));
}

static void miss_link(void)
{
    H5L_info2_t info;

    MUST_FAIL(H5Lget_info2(group, numbered("result", number), &info, PLAIN));
}

static void miss_attribute(void)
{
    MUST_FAIL(H5Aopen(group, numbered("result", number), PLAIN));
}

static void miss_same(void)
{
    MUST_FAIL(H5Dopen2(group, "result", PLAIN));
}

static void miss_in_each(void)
{
    hid_t opened = MUST(H5Dopen2(group, numbered("sample", number % size), PLAIN));

    MUST_FAIL(H5Aopen(opened, "units", PLAIN));
    MUST(H5Dclose(opened));
}

static void open_or_create(void)
{
    miss_group();
    MUST(H5Gclose(MUST(H5Gcreate2(group, numbered("result", number), PLAIN, PLAIN, PLAIN))));
}

static void create_or_open(void)
{
    MUST_FAIL(H5Gcreate2(group, numbered("sample", number % size), PLAIN, PLAIN, PLAIN));
    MUST(H5Oclose(MUST(H5Oopen(group, numbered("sample", number % size), PLAIN))));
}

#define TEN(line) line line line line line line line line line line

/* From 20 lines. */
static void miss_from_many(void)
{
    TEN(MUST_FAIL(H5Dopen2(group, numbered("result", number), PLAIN));)
    TEN(MUST_FAIL(H5Dopen2(group, numbered("output", number), PLAIN));)
}

static void closed_members(void)
{
    members();
    hid_t copy = new_file("closed.h5");
    MUST(H5Ocopy(file, "group", copy, "group", PLAIN, PLAIN));
    MUST(H5Fclose(copy));
}

static void miss_in_each_file(void)
{
    hid_t opened = MUST(H5Fopen("closed.h5", H5F_ACC_RDONLY, PLAIN));

    MUST_FAIL(H5Dopen2(opened, numbered("group/result", number), PLAIN));
    MUST(H5Fclose(opened));
}

static char folder[64];

static void full_folder(void)
{
    char name[128];

    snprintf(folder, sizeof folder, "folder%llu/result", (unsigned long long)size);
    snprintf(name, sizeof name, "folder%llu", (unsigned long long)size);
    for (hsize_t i = mkdir(name, 0700) == 0 ? 0 : size; i < size; i++) {
        snprintf(name, sizeof name, "folder%llu/%s", (unsigned long long)size,
                 numbered("sample", i));
        MUST(fclose(fopen(name, "w")));
    }
}

static void miss_file(void)
{
    MUST_FAIL(H5Fopen(numbered(folder, number), H5F_ACC_RDONLY, PLAIN));
}

static void record_type(void)
{
    empty_file();
    type = keep(H5Tcreate(H5T_COMPOUND, size * sizeof(double)));
    for (hsize_t i = 0; i < size; i++)
        MUST(H5Tinsert(type, numbered("field", i), i * sizeof(double), DOUBLE));
}

static void ask_wrong_class(void)
{
    MUST_FAIL(H5Tget_sign(type));
}

static void close_unopened(void)
{
    MUST_FAIL(H5Dclose(H5I_INVALID_HID));
}

static void open_as_wrong_kind(void)
{
    MUST_FAIL(H5Gopen2(group, numbered("sample", number % size), PLAIN));
}

const struct sweep_case failure_cases[] = {
    {"miss-group", "members", 200, members, miss_group, 50, SILENT},
    {"miss-in-small-group", "members", 20, members, miss_dataset, 50, SILENT},
    {"miss-dataset", "members", 200, members, miss_dataset, 50, SILENT},
    {"miss-link", "members", 200, members, miss_link, 50, SILENT},
    {"miss-attribute", "attributes", 20, attributes, miss_attribute, 50, SILENT},
    {"miss-same-name", "members", 200, members, miss_same, 50, SILENT},
    {"miss-in-each-object", "members", 200, members, miss_in_each, 50, SILENT},
    {"miss-in-each-file", "members", 20, closed_members, miss_in_each_file, 20, SILENT},
    {"miss-from-many-lines", "members", 20, members, miss_from_many, 20, SILENT},
    {"miss-file", "files", 20, full_folder, miss_file, 16, SILENT},
    {"open-or-create", "members", 200, members, open_or_create, 50, SILENT},
    {"create-or-open", "members", 200, members, create_or_open, 50, SILENT},
    {"open-as-wrong-kind", "members", 200, members, open_as_wrong_kind, 50, SILENT},
    {"ask-wrong-class", "members", 3, record_type, ask_wrong_class, 50, SILENT},
    {"close-unopened", "members", 3, record_type, close_unopened, 50, SILENT},
    {NULL}};
