/* `h5san report`. */
#ifndef H5SAN_CLI_REPORT_H
#define H5SAN_CLI_REPORT_H

#include "cli/cli.h"

int command_report(int argc, char **argv);

typedef void renderer(const struct report *report, const struct view *view);

/* Each refuses what it cannot use. An empty path loads nothing. */
renderer *parse_format(const char *name);
void load_suppressions(struct suppressions *suppressions, const char *path);

#endif
