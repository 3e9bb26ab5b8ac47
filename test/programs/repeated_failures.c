/* usage: repeated_failures files | arguments
 *
 * "files" misses a name in each of 30 opens of one file, and leaves the last open. "arguments"
 * passes two wrong ranks in turn from one line, 90 times in silence and then 10 times aloud. */
#include "scenario.h"

static volatile int rounds; /* so that no loop is unrolled into several lines */

static void miss_in_files(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT);
    char name[32];

    for (int i = 0; i < 100; i++) {
        snprintf(name, sizeof name, "group%d", i);
        CLOSE(create_group(file, name));
    }
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (rounds = 0; rounds < 30; rounds++) {
        CLOSE(file);
        file = H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
        snprintf(name, sizeof name, "missing%d", rounds);
        REQUIRE(H5Gopen2(file, name, H5P_DEFAULT) < 0);
    }
}

static void pass_wrong_ranks(void)
{
    const hsize_t sides[64] = {1};
    H5E_auto2_t printer;
    void *stream;

    CLOSE(create_file("a.h5", H5P_DEFAULT));
    H5Eget_auto2(H5E_DEFAULT, &printer, &stream);
    for (rounds = 0; rounds < 100; rounds++) {
        H5Eset_auto2(H5E_DEFAULT, rounds < 90 ? NULL : printer, stream);
        REQUIRE(H5Screate_simple(40 + (rounds % 3 == 2), sides, NULL) < 0);
        REQUIRE(H5Eget_num(H5E_DEFAULT) > 0);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    if (strcmp(argv[1], "files") == 0)
        miss_in_files();
    else
        pass_wrong_ranks();
    return 0;
}
