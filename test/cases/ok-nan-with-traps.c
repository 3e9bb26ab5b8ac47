/* 2 ranks; correct. Gives a NaN fill value and attribute while invalid operations trap, as with
 * gfortran -ffpe-trap=invalid. */
#define _GNU_SOURCE
#include <fenv.h>
#include <hdf5.h>
#include <math.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double nan = NAN;
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t f = H5Fcreate("fpe.h5", H5F_ACC_TRUNC, 0, fapl),
          s = H5Screate_simple(1, (hsize_t[]){8}, 0), dcpl = H5Pcreate(H5P_DATASET_CREATE);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID);
    H5Pset_fill_value(dcpl, H5T_NATIVE_DOUBLE, &nan);
    hid_t d = H5Dcreate2(f, "x", H5T_NATIVE_DOUBLE, s, 0, dcpl, 0);
    hid_t a = H5Acreate2(d, "_FillValue", H5T_NATIVE_DOUBLE, H5Screate(H5S_SCALAR), 0, 0);
    H5Awrite(a, H5T_NATIVE_DOUBLE, &nan);
    fedisableexcept(FE_INVALID);
    H5Aclose(a);
    H5Dclose(d);
    H5Fclose(f);
    MPI_Finalize();
    puts("done");
}
