/* Suppressions in reports: what they hid, and a baseline that would hide what is left. */
#ifndef H5SAN_RENDER_SUPPRESSIONS_H
#define H5SAN_RENDER_SUPPRESSIONS_H

#include "render/view.h"

void render_baseline(const struct report *report, const struct view *view);
void render_suppression_use(struct text *out, const struct report *report);

#endif
