/* 1 rank; correct. Tries to open a file and a group with errors silenced, and creates each when
 * that fails. No diagnosis is expected. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    remove("ok-probe-then-create.h5");
    hid_t file, group;
    H5E_BEGIN_TRY
    {
        file = H5Fopen("ok-probe-then-create.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    }
    H5E_END_TRY
    if (file < 0)
        file = H5Fcreate("ok-probe-then-create.h5", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    H5E_BEGIN_TRY
    {
        group = H5Gopen2(file, "results", H5P_DEFAULT);
    }
    H5E_END_TRY
    if (group < 0)
        group = H5Gcreate2(file, "results", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    herr_t status = H5Gclose(group);
    status |= H5Fclose(file);
    return status < 0;
}
