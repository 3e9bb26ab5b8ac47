/* `h5san report`. */
#ifndef H5SAN_CLI_REPORT_H
#define H5SAN_CLI_REPORT_H

#include "cli/cli.h"

int command_report(int argc, char **argv);

#endif
