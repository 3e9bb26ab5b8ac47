/* usage: trials KIND END COUNT
 *
 * Tries COUNT names from one line with HDF5's errors silenced. The last is a slip for "density".
 * END is how it goes on: "succeeds", "works" (and then fails), "closes", "exits" or "aborts". */
#include "scenario.h"

static hid_t try_name(const char *kind, hid_t file, const char *name)
{
    hid_t group = H5Gopen2(file, "fields", H5P_DEFAULT), result;
    H5L_info2_t link;

    if (strcmp(kind, "member") == 0)
        result = H5Dopen2(group, name, H5P_DEFAULT);
    else if (strcmp(kind, "link") == 0)
        result = H5Lget_info2(group, name, &link, H5P_DEFAULT);
    else if (strcmp(kind, "attribute") == 0)
        result = H5Aopen(group, name, H5P_DEFAULT);
    else if (strcmp(kind, "taken") == 0)
        result = H5Gcreate2(group, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    else
        result = H5Fopen(name, H5F_ACC_RDONLY, H5P_DEFAULT);
    REQUIRE(H5Eget_num(H5E_DEFAULT) > 0);
    CLOSE(group);
    return result;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    const char *kind = argv[1], *end = argv[2];
    hid_t file = create_file("density", H5P_DEFAULT), group = create_group(file, "fields");
    hid_t scalar = H5Screate(H5S_SCALAR);

    CLOSE(create_series(group, "density", H5D_CONTIGUOUS, 4),
          H5Acreate2(group, "density", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT), scalar);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        char name[32] = "densty";
        if (left > 1)
            snprintf(name, sizeof name, "trial%ld", left);
        if (strcmp(kind, "taken") == 0)
            H5Lcreate_hard(group, "density", group, name, H5P_DEFAULT, H5P_DEFAULT);
        REQUIRE(try_name(kind, file, name) < 0);
    }
    if (strcmp(end, "aborts") == 0)
        abort();
    if (strcmp(end, "works") == 0)
        CLOSE(create_group(file, "other"));
    if (strcmp(end, "exits") != 0)
        CLOSE(group, file);
    return strcmp(end, "succeeds") != 0;
}
