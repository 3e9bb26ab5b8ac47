/* `h5san run`: sets up the environment, runs the command and reports on it. */
#ifndef H5SAN_CLI_RUN_H
#define H5SAN_CLI_RUN_H

#include "cli/cli.h"

int command_run(int argc, char **argv);

#endif
