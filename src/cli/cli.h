/* What the h5san command's subcommands share. */
#ifndef H5SAN_CLI_CLI_H
#define H5SAN_CLI_CLI_H

#include "render/view.h"

#include <getopt.h>

enum {
    EXIT_FINDINGS = 1,
    EXIT_USAGE = 2,
    EXIT_HUNG = 124
};

#define FOLDER_PREFIX "h5san-"

#endif
