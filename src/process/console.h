/* This process's options, and the place where its messages go. */
#ifndef H5SAN_PROCESS_CONSOLE_H
#define H5SAN_PROCESS_CONSOLE_H

#include "model/options.h"

extern struct options settings;

/* One write, so that messages of different ranks never interleave. */
void console_write(const struct text *message);

/* Prints "h5san: ...". Users' bytes in it are made visible. */
void console_say(const char *format, ...) PRINTF_LIKE(1);

bool console_has_color(void);

/* Whether log_path names a file. */
bool console_is_file(void);

#endif
