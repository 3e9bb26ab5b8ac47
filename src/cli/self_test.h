/* Loads one HDF5 in a child process and has h5san refuse a real write. */
#ifndef H5SAN_CLI_SELF_TEST_H
#define H5SAN_CLI_SELF_TEST_H

#include "cli/cli.h"

/* Loads that HDF5 in a child process and prints what it is; with `attach`, under h5san, and then
 * tries a write that must be refused. False if it printed a problem. */
bool self_test(const char *library, bool attach);

#endif
