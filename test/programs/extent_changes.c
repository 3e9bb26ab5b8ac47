/* Changes the extent of /x behind the back of a handle that has already been used. Through that
 * handle it writes 8..11 when /x has 8, 12 and again 8 elements, and prints the three verdicts. */
#include "scenario.h"
#include "verdict.h"

static hid_t file, dataset;

static void write_tail(void)
{
    hid_t tail = select_range(12, 8, 4);
    puts(judge(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, tail, H5P_DEFAULT, (int[4]){0})).word);
    CLOSE(tail);
}

static void resize_through(hid_t other)
{
    write_tail();
    REQUIRE(H5Dset_extent(other, SIZES(12)) >= 0);
    write_tail();
    REQUIRE(H5Dset_extent(other, SIZES(8)) >= 0);
    write_tail();
    CLOSE(other);
}

static void same_handle(void)
{
    H5Iinc_ref(dataset);
    resize_through(dataset);
}

static void second_handle(void)
{
    resize_through(H5Dopen2(file, "x", H5P_DEFAULT));
}

static void object_handle(void)
{
    resize_through(H5Oopen(file, "x", H5P_DEFAULT));
}

static void hard_link(void)
{
    H5Lcreate_hard(file, "x", file, "alias", H5P_DEFAULT, H5P_DEFAULT);
    resize_through(H5Dopen2(file, "alias", H5P_DEFAULT));
}

static void reference(void)
{
    hobj_ref_t object;
    H5Rcreate(&object, file, "x", H5R_OBJECT, -1);
    resize_through(H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &object));
}

static void resize_through_file(hid_t again)
{
    resize_through(H5Dopen2(again, "x", H5P_DEFAULT));
    CLOSE(again);
}

static void reopened_file(void)
{
    resize_through_file(H5Freopen(file));
}

static void file_opened_by_another_name(void)
{
    resize_through_file(H5Fopen("./out.h5", H5F_ACC_RDWR, H5P_DEFAULT));
}

/* The new dataset is likely to get the old one's address, in memory and in the file. */
static void dataset_replaced(void)
{
    write_tail();
    for (hsize_t length = 12; length >= 8; length -= 4) {
        CLOSE(dataset);
        H5Ldelete(file, "x", H5P_DEFAULT);
        dataset = create_series(file, "x", H5D_CHUNKED, length);
        write_tail();
    }
}

/* Here the dataset keeps its 8 elements, and the one dataspace changes instead. */
static void dataspace_resized(void)
{
    hid_t space = select_range(8, 0, 8);
    for (int round = 0; round < 3; round++) {
        H5Sset_extent_simple(space, 1, SIZES(round == 1 ? 8 : 12), NULL);
        H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(round == 1 ? 4 : 8), NULL, SIZES(4), NULL);
        herr_t status =
            H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, (int[4]){0});
        puts(judge(status).word);
    }
    CLOSE(space);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(same_handle),
        SCENARIO(second_handle),
        SCENARIO(object_handle),
        SCENARIO(hard_link),
        SCENARIO(reference),
        SCENARIO(reopened_file),
        SCENARIO(file_opened_by_another_name),
        SCENARIO(dataset_replaced),
        SCENARIO(dataspace_resized),
    };
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    file = create_file("out.h5", H5P_DEFAULT);
    dataset = create_series(file, "x", H5D_CHUNKED, 8);
    int status = run_scenario(scenarios, LENGTH(scenarios), argv[argc - 1]);
    CLOSE(dataset, file);
    return status;
}
