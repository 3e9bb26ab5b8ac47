/* Cases on dataspaces, types, property lists and ids, and on the stack that a call comes from. */
#include "sweep.h"

static void one_dataset(void)
{
    empty_file();
    dataset = keep(new_dataset(file, "data", DOUBLE, 8, 0));
}

static void held_ids(void)
{
    one_dataset();
    for (hsize_t i = 0; i < size; i++)
        ids[i] = keep(line_space(8));
}

static void make_space(void)
{
    MUST(H5Sclose(line_space(8)));
}

static void replace_space(void)
{
    MUST(H5Sclose(ids[number % size]));
    ids[number % size] = line_space(8);
}

static void close_after_last(void)
{
    replace_space();
    for (hsize_t i = 0; number + 1 == total_steps && i < size; i++)
        MUST(H5Sclose(ids[i]));
}

static void own_spaces(void)
{
    one_dataset();
    for (hsize_t i = 0; i < size; i++)
        ids[i] = line_space(8);
}

static void select_slab(void)
{
    select_range(ids[number % size], number % 4, 4);
    MUST(H5Sget_select_npoints(ids[number % size]));
}

static void make_type(void)
{
    hid_t text = MUST(H5Tcopy(H5T_C_S1));

    MUST(H5Tset_size(text, 16));
    MUST(H5Tclose(text));
}

static void make_list(void)
{
    hid_t list = MUST(H5Pcreate(H5P_DATASET_CREATE));

    MUST(H5Pset_chunk(list, 1, &size));
    MUST(H5Pclose(list));
}

static void count_references(void)
{
    MUST(H5Iis_valid(ids[number % size]));
    MUST(H5Iinc_ref(ids[number % size]));
    MUST(H5Idec_ref(ids[number % size]));
}

static void describe_dataset(void)
{
    MUST(H5Sclose(MUST(H5Dget_space(dataset))));
    MUST(H5Tclose(MUST(H5Dget_type(dataset))));
}

static void name_dataset(void)
{
    char name[64];

    MUST(H5Iget_name(dataset, name, sizeof name));
    MUST(H5Fclose(MUST(H5Iget_file_id(dataset))));
}

__attribute__((noinline)) static herr_t descend(hsize_t depth)
{
    return (herr_t)MUST(depth ? descend(depth - 1)
                              : H5Dwrite(dataset, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
}

static void write_from_depth(void)
{
    descend(size);
}

/* Each route is another stack. */
__attribute__((noinline)) static herr_t branch(hsize_t route)
{
    if (route == 1)
        return descend(0);
    if (route % 2)
        return (herr_t)must(branch(route / 2), "left");
    return (herr_t)-must(-branch(route / 2), "right");
}

static void write_by_route(void)
{
    branch(512 + number % size);
}

const struct sweep_case id_cases[] = {
    {"make-space", "open ids", 100, held_ids, make_space, 200, 0},
    {"replace-space", "open ids", 100, own_spaces, close_after_last, 1200, 0},
    {"select-slab", "open ids", 100, held_ids, select_slab, 200, 0},
    {"make-type", "open ids", 100, held_ids, make_type, 200, 0},
    {"make-list", "open ids", 100, held_ids, make_list, 100, 0},
    {"count-references", "open ids", 100, held_ids, count_references, 200, 0},
    {"describe-dataset", "open ids", 100, held_ids, describe_dataset, 200, 0},
    {"name-dataset", "open ids", 100, held_ids, name_dataset, 100, 0},
    {"deep-stack", "frames", 5, one_dataset, write_from_depth, 100, 0},
    {"many-stacks", "stacks", 5, one_dataset, write_by_route, 500, 0},
    {NULL}};
