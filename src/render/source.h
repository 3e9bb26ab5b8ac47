/* Quotes the user's source, if it is still what the program was built from. */
#ifndef H5SAN_RENDER_SOURCE_H
#define H5SAN_RENDER_SOURCE_H

#include "render/view.h"

/* Appends the line of source at `location`, unless the file has changed since the job ran. */
bool source_line(struct text *out, const struct report *report, const struct location *location);

/* The same for up to `context` lines either side of it as well, with their indentation and a
 * newline after each. Returns the number of the first, or 0 if there is none. */
unsigned source_excerpt(struct text *out, const struct report *report,
                        const struct location *location, unsigned context);

#endif
