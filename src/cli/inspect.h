/* `h5san inspect`: says what is wrong with files, and what can still be read. */
#ifndef H5SAN_CLI_INSPECT_H
#define H5SAN_CLI_INSPECT_H

#include "cli/cli.h"

int command_inspect(int argc, char **argv);

#endif
