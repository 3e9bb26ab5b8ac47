/* The report at the end of `h5san run`, or why there is none. */
#ifndef H5SAN_CLI_RUN_REPORT_H
#define H5SAN_CLI_RUN_REPORT_H

#include "cli/run_state.h"

/* Prints the report, and returns the exit status that it calls for. */
int run_report(const struct run *run);

#endif
