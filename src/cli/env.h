/* The environment that selects h5san, and `h5san env`, which prints it. */
#ifndef H5SAN_CLI_ENV_H
#define H5SAN_CLI_ENV_H

#include "cli/cli.h"

int command_env(int argc, char **argv);

/* The options in HDF5_VOL_CONNECTOR and H5SAN_OPTIONS. What is wrong with them is added to
 * `problems`. */
void options_from_environment(struct options *options, struct text *problems);

/* Appends the folder that this h5san is installed in, and `part` below it. */
void install_path(struct text *out, const char *part);

/* Whether HDF5_PLUGIN_PRELOAD forbids all plugins. */
bool plugins_are_off(void);

/* The values that select h5san on top of what the user has set. If it cannot go beneath the user's
 * connector, the first returns false and `out` gets the reason. */
bool connector_selection(struct text *out);
void plugin_path(struct text *out, bool with_defaults);
void python_path(struct text *out);

#endif
