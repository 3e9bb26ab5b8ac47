/* Finds out which HDF5 a program or a Python interpreter loads. */
#ifndef H5SAN_CLI_FIND_HDF5_H
#define H5SAN_CLI_FIND_HDF5_H

#include "cli/cli.h"

enum {
    MOST_COPIES = 8
};

/* The HDF5 libraries that a command would load, in order. */
struct hdf5_search {
    struct text program, libraries[MOST_COPIES];
    struct text missing; /* an HDF5 that the loader cannot find */
    size_t count;
    bool found, is_python, is_static;
};

/* Adds what the program or interpreter `word` loads, without running the user's code. */
void find_hdf5(struct hdf5_search *search, const char *word);

/* The same for a command, whose program may come after a launcher such as mpirun or env. For NULL,
 * it tries python3, python and h5dump. */
void find_hdf5_in_command(struct hdf5_search *search, char **command);

#endif
