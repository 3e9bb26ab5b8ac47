/* The faulty write with which `h5san doctor` shows that h5san works. It goes through HDF5's public
 * functions as a program's would. */
#include "hdf5/binding.h"
#include "hooks/vol/connector.h"

#include <stdio.h>

enum {
    FILE_FLAG_TRUNCATE = 0x2 /* H5F_ACC_TRUNC, whose macro calls HDF5 */
};

static herr_t keep_deepest(unsigned number, const H5E_error2_t *frame, void *reason)
{
    if (number == 0 && frame->desc)
        text_add(reason, frame->desc);
    return 0;
}

/* Writes 16 elements to a dataset of 8 in a new file, and copies HDF5's error message, if any, to
 * `out`. Returns 0 if no HDF5 has loaded this connector. The caller is about to exit, so nothing is
 * closed. */
EXPORTED int h5san_binding_overrun(const char *file_name, char *out, size_t size)
{
    static const int32_t values[16];
    struct text reason = {0};

    if (!native)
        return 0;
    binding.Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t type = *binding.T_NATIVE_INT32_g;
    hid_t file = binding.Fcreate(file_name, FILE_FLAG_TRUNCATE, H5P_DEFAULT, H5P_DEFAULT);
    hid_t stored = binding.Screate_simple(1, (hsize_t[]){8}, NULL);
    hid_t larger = binding.Screate_simple(1, (hsize_t[]){LENGTH(values)}, NULL);
    hid_t dataset =
        binding.Dcreate2(file, "x", type, stored, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (binding.Dwrite(dataset, type, larger, larger, H5P_DEFAULT, values) < 0)
        binding.Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, &reason);
    snprintf(out, size, "%s", text_string(&reason));
    text_free(&reason);
    return 1;
}
