/* buffer-overrun: a read or write reaches past the end of the program's buffer.
 *
 * HDF5 gets only a pointer, and takes the size from the memory dataspace and the memory type. A
 * write then stores whatever follows the buffer, and a read overwrites it. With H5S_ALL as the
 * memory dataspace, the buffer must have the shape of the whole dataset, however little is selected.
 *
 * A read that would damage the heap is refused, unless enforce=0.
 *
 * Wrong:
 *     double *part = malloc(count * sizeof *part);
 *     H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &start, NULL, &count, NULL);
 *     H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, file_space, H5P_DEFAULT, part);
 *
 * Right:
 *     H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_BLOCK, file_space, H5P_DEFAULT, part);
 */
#include "checks/buffers/buffer.h"
