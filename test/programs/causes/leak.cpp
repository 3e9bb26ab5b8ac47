// Leaks one group. Destructors close all else, the global file only as the process ends.
#include <H5Cpp.h>

static H5::H5File global("global.h5", H5F_ACC_TRUNC);

int main()
{
    H5::H5File file("a.h5", H5F_ACC_TRUNC);
    H5::Group closed = file.createGroup("closed");
    new H5::Group(file.createGroup("g"));
}
