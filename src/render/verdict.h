/* A report's headline. What makes the run less than whole comes first. */
#ifndef H5SAN_RENDER_VERDICT_H
#define H5SAN_RENDER_VERDICT_H

#include "render/view.h"

/* "1 process crashed; 2 errors, 1 warning in 4 processes". */
void render_verdict(struct text *out, const struct report *report);

/* Its first part, into an empty text: nothing if the run is whole. */
void render_troubles(struct text *out, const struct report *report);

#endif
