/* Writes enumerations, sequences and several datasets at once. */
#include <hdf5.h>
#include <math.h>

static hid_t file;

static hid_t create(const char *name, hid_t type, hsize_t count)
{
    hid_t space = H5Screate_simple(1, &count, NULL);
    hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    H5Sclose(space);
    return dataset;
}

static void store(const char *name, hid_t stored, hid_t memory, hsize_t count, const void *values)
{
    hid_t dataset = create(name, stored, count);

    H5Dwrite(dataset, memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dataset);
}

static void sequences(const char *name, hid_t stored_item, double last)
{
    hid_t stored = H5Tvlen_create(stored_item), memory = H5Tvlen_create(H5T_NATIVE_DOUBLE);
    double items[] = {0, 0, last};

    store(name, stored, memory, 3, (hvl_t[]){{1, items}, {0, NULL}, {3, items}});
    H5Tclose(memory);
    H5Tclose(stored);
}

static void enumerations(void)
{
    hid_t wide = H5Tenum_create(H5T_NATIVE_INT), narrow = H5Tenum_create(H5T_NATIVE_SCHAR);

    H5Tenum_insert(wide, "solid", &(int){1000});
    H5Tenum_insert(wide, "gas", &(int){-5});
    H5Tenum_insert(narrow, "solid", &(signed char){0});
    H5Tenum_insert(narrow, "gas", &(signed char){1});
    store("named", narrow, wide, 2, (int[]){1000, -5});
    store("unnamed", narrow, wide, 2, (int[]){1000, 7});
    store("same", wide, wide, 2, (int[]){1000, 7});
    store("as_number", H5T_NATIVE_SCHAR, wide, 2, (int[]){-5, 1000});
    H5Tclose(narrow);
    H5Tclose(wide);
}

static void several(void)
{
    hid_t datasets[] = {create("whole", H5T_NATIVE_INT, 2), create("halves", H5T_NATIVE_INT, 2),
                        create("infinite", H5T_NATIVE_DOUBLE, 2)};
    hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE};
    hid_t all[] = {H5S_ALL, H5S_ALL, H5S_ALL};
    const void *buffers[] = {(double[]){0.5, 2}, (double[]){0, 0.5}, (double[]){1, -INFINITY}};

    H5Dwrite_multi(3, datasets, types, all, all, H5P_DEFAULT, buffers);
    for (int i = 0; i < 3; i++)
        H5Dclose(datasets[i]);
}

static void beside_unselected(void)
{
    hid_t dataset = create("selected", H5T_NATIVE_INT, 2);
    hid_t memory = H5Screate_simple(1, (hsize_t[]){4}, NULL);

    H5Sselect_elements(memory, H5S_SELECT_SET, 2, (hsize_t[]){2, 0});
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, H5S_ALL, H5P_DEFAULT, (double[]){0.5, NAN, 0, 9});
    H5Sclose(memory);
    H5Dclose(dataset);
}

int main(void)
{
    file = H5Fcreate("values.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    sequences("fits", H5T_NATIVE_SHORT, 7);
    sequences("clamped", H5T_NATIVE_SHORT, 40000);
    sequences("zeroed", H5T_NATIVE_SHORT, 0.5);
    sequences("nan", H5T_NATIVE_DOUBLE, NAN);
    enumerations();
    several();
    beside_unselected();
    return H5Fclose(file) < 0;
}
