/* Registers h5san in code, then writes 8 values to a dataset of 4. */
#include <h5san.h>
#include <stdio.h>

int main(void)
{
    const int values[8] = {0};
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (h5san_set_fapl(fapl, NULL) < 0)
        return 2;
    hid_t file = H5Fcreate("data.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t four = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t eight = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    hid_t dataset =
        H5Dcreate2(file, "values", H5T_NATIVE_INT, four, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    herr_t status = H5Dwrite(dataset, H5T_NATIVE_INT, eight, eight, H5P_DEFAULT, values);
    printf("%s, errors: %d\n", status < 0 ? "refused" : "written",
           (int)h5san_finding_count(NULL, H5SAN_ERROR));
    H5Dclose(dataset);
    H5Sclose(eight);
    H5Sclose(four);
    H5Fclose(file);
    H5Pclose(fapl);
    return 0;
}
