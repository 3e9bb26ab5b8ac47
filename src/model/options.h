/* The option table and its parser. */
#ifndef H5SAN_MODEL_OPTIONS_H
#define H5SAN_MODEL_OPTIONS_H

#include "base/text.h"

enum {
    OPTION_TEXT_SIZE = 4096
};

/* The variable in which `h5san run` lists the complaints about options that it has made. */
#define ALREADY_SAID "H5SAN_ALREADY_SAID"

enum choice {
    CHOICE_NEVER,
    CHOICE_ALWAYS,
    CHOICE_AUTO
};

struct options {
    char record_dir[OPTION_TEXT_SIZE], log_path[OPTION_TEXT_SIZE], suppressions[OPTION_TEXT_SIZE];
    char enable[OPTION_TEXT_SIZE], disable[OPTION_TEXT_SIZE], job[OPTION_TEXT_SIZE];
    char libraries[OPTION_TEXT_SIZE];
    bool enforce, query_io_mode, halt_on_error, abort_on_error, detect_leaks, print, help;
    bool preload, internals, intercept, trace;
    unsigned max_datasets, exitcode, max_repeats, stuck_after, trace_limit;
    enum choice color, record_mmap;
};

void options_default(struct options *options);

/* Applies `string` (which may be NULL) on top of `options`. Each item that is wrong is skipped and
 * adds one line to `problems`. Returns the length of the part before any quote left open. */
size_t options_parse(struct options *options, const char *string, struct text *problems);

/* Appends name=value so that options_parse gives `value` back. */
void options_append(struct text *string, const char *name, const char *value);

/* Every option with its default and meaning. */
void options_help(struct text *out);

/* Whether output to `descriptor` gets colour. */
bool options_use_color(enum choice color, int descriptor);

#endif
