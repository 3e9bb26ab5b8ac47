/* 1 rank; correct. Reads only the member mass of a compound that also has an id. No diagnosis is
 * expected. */
#include <hdf5.h>
#include <stdbool.h>
#include <stdio.h>

struct particle {
    int id;
    double mass;
};

static hid_t particle_type(bool with_id)
{
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(struct particle));
    if (with_id)
        H5Tinsert(type, "id", HOFFSET(struct particle, id), H5T_NATIVE_INT);
    H5Tinsert(type, "mass", HOFFSET(struct particle, mass), H5T_NATIVE_DOUBLE);
    return type;
}

int main(void)
{
    hid_t file = H5Fcreate("ok-compound-subset.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t stored = particle_type(true), wanted = particle_type(false);
    hid_t dset = H5Dcreate2(file, "particle", stored, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    struct particle out = {7, 2.5}, in = {0, 0};
    H5Dwrite(dset, stored, H5S_ALL, H5S_ALL, H5P_DEFAULT, &out);
    herr_t status = H5Dread(dset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, &in);
    printf("id %d, mass %g (stored 2.5)\n", in.id, in.mass);
    H5Dclose(dset);
    H5Tclose(wanted);
    H5Tclose(stored);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
