/* Objects that come to share a name or an address with another. */
#include "../scenario.h"

#include <dlfcn.h>
#include <h5san.h>
#include <sys/stat.h>
#include <unistd.h>

static const long long large = 70000;

static hid_t scalar(hid_t file, const char *name, hid_t type)
{
    return create_dataset(file, name, type, H5D_CONTIGUOUS, 0, NULL);
}

static void write_large(hid_t dataset)
{
    REQUIRE(H5Dwrite(dataset, H5T_NATIVE_LLONG, H5S_ALL, H5S_ALL, H5P_DEFAULT, &large) >= 0);
}

/* Element (1, 3) of a 2 x 8 dataspace is in a chunked 2 x 4 dataset, but past a contiguous one. */
static herr_t write_through_wide_rows(hid_t dataset)
{
    hid_t space = H5Screate_simple(2, SIZES(2, 8), NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(1, 3), NULL, SIZES(1, 1), NULL);
    herr_t status = H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, &(int){1});
    H5Sclose(space);
    return status;
}

static hid_t grid(hid_t file, H5D_layout_t layout)
{
    hid_t dataset = create_dataset(file, "x", H5T_NATIVE_INT, layout, 2, SIZES(2, 4));
    count_into(dataset, 0);
    return dataset;
}

static void write_both(hid_t chunked, hid_t contiguous)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (int i = 0; i < 2; i++) {
        REQUIRE(write_through_wide_rows(chunked) >= 0);
        REQUIRE(write_through_wide_rows(contiguous) < 0);
    }
    CLOSE(chunked, contiguous);
}

static void renamed(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), old = grid(file, H5D_CONTIGUOUS);
    H5Lmove(file, "x", file, "old", H5P_DEFAULT, H5P_DEFAULT);
    write_both(grid(file, H5D_CHUNKED), old);
    CLOSE(file);
}

static void deleted(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), old = grid(file, H5D_CONTIGUOUS);
    H5Ldelete(file, "x", H5P_DEFAULT);
    write_both(grid(file, H5D_CHUNKED), old);
    CLOSE(file);
}

static void file_renamed(void)
{
    hid_t first = create_file("a.h5", H5P_DEFAULT), old = grid(first, H5D_CHUNKED);
    REQUIRE(rename("a.h5", "b.h5") == 0);
    hid_t second = create_file("a.h5", H5P_DEFAULT);
    write_both(old, grid(second, H5D_CONTIGUOUS));
    CLOSE(first, second);
}

static void copied_to_a_freed_address(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), x;
    CLOSE(scalar(file, "wide", H5T_NATIVE_INT));
    x = scalar(file, "x", H5T_NATIVE_SHORT);
    REQUIRE(H5Dwrite(x, H5T_NATIVE_LLONG, H5S_ALL, H5S_ALL, H5P_DEFAULT, &(long long){1}) >= 0);
    H5Ldelete(file, "x", H5P_DEFAULT);
    CLOSE(x);
    H5Ocopy(file, "wide", file, "x", H5P_DEFAULT, H5P_DEFAULT);
    write_large(x = H5Dopen2(file, "x", H5P_DEFAULT));
    CLOSE(x, file);
}

static void totals_across_a_rename(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), x = scalar(file, "x", H5T_NATIVE_INT);
    h5san_totals_t totals;

    for (int i = 0; i < 4; i++) {
        write_large(x);
        H5Lmove(file, i % 2 ? "y" : "x", file, i % 2 ? "x" : "y", H5P_DEFAULT, H5P_DEFAULT);
    }
    REQUIRE(h5san_totals(x, &totals) >= 0 && totals.writes == 4);
    CLOSE(x, file);
}

static void write_in(const char *folder, hsize_t length)
{
    REQUIRE(mkdir(folder, 0777) == 0 && chdir(folder) == 0);
    hid_t file = create_file("out.h5", H5P_DEFAULT);
    CLOSE(create_series(file, "x", H5D_CONTIGUOUS, length), file);
    REQUIRE(chdir("..") == 0);
}

static void one_name_in_two_folders(void)
{
    write_in("a", 2);
    write_in("b", 3);
}

static void one_name_in_a_folder(void)
{
    const char *folder = getenv("FOLDER");

    REQUIRE(folder != NULL);
    write_in(folder, strlen(folder));
}

static void libraries_in_turn(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), x = scalar(file, "x", H5T_NATIVE_INT);
    void (*store)(hid_t);
    void *first = NULL;

    for (int i = 0; i < 6; i++) {
        void *library = dlopen(getenv(i % 2 ? "SECOND" : "FIRST"), RTLD_NOW);
        void *address = dlsym(library, "store");
        memcpy(&store, &address, sizeof store);
        store(x);
        first = first ? first : address;
        printf("%d", address == first);
        dlclose(library);
    }
    CLOSE(x, file);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(renamed),
                                                SCENARIO(deleted),
                                                SCENARIO(file_renamed),
                                                SCENARIO(copied_to_a_freed_address),
                                                SCENARIO(totals_across_a_rename),
                                                SCENARIO(one_name_in_two_folders),
                                                SCENARIO(one_name_in_a_folder),
                                                SCENARIO(libraries_in_turn)};

    return run_scenario(scenarios, LENGTH(scenarios), argc > 1 ? argv[1] : NULL);
}
