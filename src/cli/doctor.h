/* The parts of `h5san doctor`. */
#ifndef H5SAN_CLI_DOCTOR_H
#define H5SAN_CLI_DOCTOR_H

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

/* Loads that HDF5 in a child process and prints what it is; with `attach`, under h5san, and then
 * tries a write that must be refused. False if it printed a problem. */
bool self_test(const char *library, bool attach);

/* Prints one line of the diagnosis, with users' bytes made visible. */
void doctor_print(const char *label, const char *format, ...) PRINTF_LIKE(2);

#endif
