/* The h5san command's subcommands, and what they share. */
#ifndef H5SAN_CLI_CLI_H
#define H5SAN_CLI_CLI_H

#include "render/render.h"

#include <getopt.h>

enum {
    EXIT_FINDINGS = 1,
    EXIT_USAGE = 2,
    EXIT_HUNG = 124
};

#define FOLDER_PREFIX "h5san-"

/* Each gets its own name as argv[0]. */
int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_env(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_doctor(int argc, char **argv);

/* Prints "h5san: ..." on stderr, with users' bytes made visible. */
void say(const char *format, ...) PRINTF_LIKE(1);

/* Says each line, and frees the text. */
void say_lines(struct text *lines);

/* Says it, and ends the command with EXIT_USAGE. */
_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1);

/* Inside an MPI launcher, whether this rank should print a fatal message that all would. */
bool is_speaker(void);

/* getopt_long that answers --help and refuses a wrong flag. `flags` need not list --help. With
 * `in_order`, flags end at the first other word. */
int next_flag(int argc, char **argv, const struct option *flags, bool in_order);

/* SEVERITY_COUNT for "never". */
enum severity parse_fail_on(const char *value);
enum choice parse_color(const char *value);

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

/* Appends the folders that setting HDF5_PLUGIN_PATH would hide, each after a colon. */
void default_plugin_folders(struct text *out);

#endif
