/* What h5san's own questions and arithmetic could change: an allocator's calls, floating-point
 * flags and traps, and where later objects land in the file. */
#define _GNU_SOURCE
#include "../programs/scenario.h"

#include <fenv.h>
#include <math.h>

static void *allocate(size_t size, void *calls)
{
    ++*(int *)calls;
    char *block = calloc(1, size + 16);
    return block + 16;
}

static void release(void *block, void *calls)
{
    *(int *)calls += 100;
    if (block)
        free((char *)block - 16);
}

static hid_t text_type(void)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    return type;
}

static void create_names(hid_t file, hid_t type, int is_virtual)
{
    hid_t space = H5Screate_simple(1, SIZES(2), NULL), dcpl = timeless(H5P_DATASET_CREATE);

    if (is_virtual) {
        H5Pset_virtual(dcpl, space, ".", "x", space);
    } else {
        H5Pset_chunk(dcpl, 1, SIZES(2));
        H5Pset_deflate(dcpl, 1);
    }
    H5Pset_fill_value(dcpl, type, &(const char *){"none"});
    CLOSE(H5Dcreate2(file, is_virtual ? "v" : "x", type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT),
          dcpl, space);
}

static void own_allocator(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), type = text_type(),
          dxpl = H5Pcreate(H5P_DATASET_XFER);
    const char *values[] = {"a", "b"};
    char *back[2];
    int calls = 0;

    create_names(file, type, 0);
    create_names(file, type, 1);
    H5Pset_vlen_mem_manager(dxpl, allocate, &calls, release, &calls);
    hid_t x = H5Dopen2(file, "x", H5P_DEFAULT), v = H5Dopen2(file, "v", H5P_DEFAULT);
    printf("%d ", H5Dwrite(x, type, H5S_ALL, H5S_ALL, dxpl, values));
    printf("%d ", H5Dread(v, type, H5S_ALL, H5S_ALL, dxpl, back));
    printf("%s %d\n", back[1], calls);
    CLOSE(x, v, dxpl, type, file);
}

static void handled_failures_before_a_new_string(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), type = text_type(),
          space = H5Screate(H5S_SCALAR);

    create_names(file, type, 0);
    create_names(file, type, 1);
    H5Lcreate_external("a.h5", "v", file, "far", H5P_DEFAULT, H5P_DEFAULT);
    CLOSE(file);
    file = H5Fopen("a.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (const char *const *name = (const char *const[]){"x", "v", "far", NULL}; *name; name++)
        printf("%d\n", H5Lcreate_soft("/", file, *name, H5P_DEFAULT, H5P_DEFAULT));
    hid_t note = H5Acreate2(file, "note", type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(note, type, &(const char *){"text"});
    CLOSE(note, space, type, file);
}

/* Prints the flags that each pairing of types leaves, and repeats it with the others trapped. */
static void convert(hid_t dataset, hid_t memory, void *values)
{
    for (int reading = 0; reading < 2; reading++) {
        for (int trapping = 0, flags = 0; trapping < 2; trapping++) {
            feclearexcept(FE_ALL_EXCEPT);
            feenableexcept(trapping ? FE_ALL_EXCEPT & ~flags : 0);
            herr_t status =
                reading ? H5Dread(dataset, memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, (double[4]){0})
                        : H5Dwrite(dataset, memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
            flags = fetestexcept(FE_ALL_EXCEPT);
            fedisableexcept(FE_ALL_EXCEPT);
            printf("%d:%x ", status, (unsigned)flags);
        }
    }
}

static void floating_point_flags(void)
{
    const hid_t stored[] = {H5T_IEEE_F32BE, H5T_IEEE_F32LE, H5T_IEEE_F64BE};
    hid_t file = create_file("a.h5", H5P_DEFAULT);

    for (size_t i = 0; i < 2 * LENGTH(stored); i++) {
        double values[4] = {NAN, 0.5, 16777216.0 * 1024, -INFINITY};
        hid_t memory = i % 2 ? H5T_IEEE_F64BE : H5T_NATIVE_DOUBLE;
        hid_t x = create_dataset(file, (char[]){(char)('a' + i), 0}, stored[i / 2], H5D_CONTIGUOUS,
                                 1, SIZES(4));
        H5Tconvert(H5T_NATIVE_DOUBLE, memory, 4, values, NULL, H5P_DEFAULT);
        convert(x, memory, values);
        CLOSE(x);
    }
    CLOSE(file);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(own_allocator),
                                                SCENARIO(handled_failures_before_a_new_string),
                                                SCENARIO(floating_point_flags)};

    return run_scenario(scenarios, LENGTH(scenarios), argc > 1 ? argv[1] : NULL);
}
