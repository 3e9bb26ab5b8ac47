/* Writes 8 values to a dataset of 4, through a dataspace that was made for the buffer. */
#include <hdf5.h>
#include <stdio.h>

static hid_t create(hid_t file, const char *name, const int values[4])
{
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t dataset =
        H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Sclose(space);
    return dataset;
}

static void print_pressure(hid_t file, const char *when)
{
    int values[4] = {0};
    hid_t dataset = H5Dopen2(file, "pressure", H5P_DEFAULT);
    H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dataset);
    printf("/pressure %s %d %d %d %d\n", when, values[0], values[1], values[2], values[3]);
}

static void save_temperature(hid_t file)
{
    int values[8] = {21, 22, 23, 24, 25, 26, 27, 28};
    hid_t dataset = H5Dopen2(file, "temperature", H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    herr_t status = H5Dwrite(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values);
    printf("the write to /temperature %s\n", status < 0 ? "failed" : "succeeded");
    H5Sclose(space);
    H5Dclose(dataset);
}

int main(void)
{
    /* The program reports a failure itself. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = H5Fcreate("weather.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Dclose(create(file, "temperature", (int[]){0, 0, 0, 0}));
    H5Dclose(create(file, "pressure", (int[]){1013, 1012, 1009, 1004}));
    print_pressure(file, "before:");
    save_temperature(file);
    print_pressure(file, "after: ");
    H5Fclose(file);
    return 0;
}
