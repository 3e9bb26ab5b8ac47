/* Reads a subcommand's flags. */
#ifndef H5SAN_CLI_FLAGS_H
#define H5SAN_CLI_FLAGS_H

#include "cli/cli.h"

struct command {
    const char *name;
    int (*run)(int argc, char **argv); /* gets its own name as argv[0] */
    const char *usage, *summary, *details;
};

/* The one whose flags are read. */
extern const struct command *current_command;

/* getopt_long that answers --help and refuses a wrong flag. `flags` need not list --help. With
 * `in_order`, flags end at the first other word. */
int next_flag(int argc, char **argv, const struct option *flags, bool in_order);

/* SEVERITY_COUNT for "never". */
enum severity parse_fail_on(const char *value);
enum choice parse_color(const char *value);

/* The value of --hang-timeout, in nanoseconds. */
uint64_t parse_seconds(const char *value);

#endif
