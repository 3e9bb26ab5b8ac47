/* What the command says, apart from reports. */
#ifndef H5SAN_CLI_SAY_H
#define H5SAN_CLI_SAY_H

#include "cli/cli.h"

/* Prints "h5san: ..." on stderr, with users' bytes made visible. */
void say(const char *format, ...) PRINTF_LIKE(1);

/* Says each line, and frees the text. */
void say_lines(struct text *lines);

/* Says it, and ends the command with EXIT_USAGE. */
_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1);

/* Inside an MPI launcher, whether this rank should print a fatal message that all would. */
bool is_speaker(void);

/* Prints one line of `h5san doctor` on stdout, with users' bytes made visible. */
void doctor_print(const char *label, const char *format, ...) PRINTF_LIKE(2);

#endif
