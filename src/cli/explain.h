/* `h5san explain`. */
#ifndef H5SAN_CLI_EXPLAIN_H
#define H5SAN_CLI_EXPLAIN_H

#include "cli/cli.h"

int command_explain(int argc, char **argv);

#endif
