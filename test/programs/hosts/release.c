/* Makes an HDF5 claim the release MAJOR.MINOR.0. */
#ifndef MAJOR
#define MAJOR 3
#define MINOR 0
#endif

int H5get_libversion(unsigned *major, unsigned *minor, unsigned *release)
{
    *major = MAJOR;
    *minor = MINOR;
    *release = 0;
    return 0;
}
