/* Built twice, to the same code with different line numbers. */
#include <hdf5.h>

void store(hid_t dataset)
{
#ifdef SECOND
    H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &(int){1}); /* second */
#else
    H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &(int){1}); /* first */
#endif
}
