/* The environment that `h5san run` gives its command. */
#ifndef H5SAN_CLI_RUN_ENVIRONMENT_H
#define H5SAN_CLI_RUN_ENVIRONMENT_H

#include "cli/run_state.h"

/* Sets the variables that the command inherits. `extra` holds the options given as flags. */
void run_set_environment(const struct run *run, const char *connector, const char *extra);

#endif
