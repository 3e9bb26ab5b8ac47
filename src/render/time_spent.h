/* The share of the run that HDF5 took, and the costliest lines. */
#ifndef H5SAN_RENDER_TIME_SPENT_H
#define H5SAN_RENDER_TIME_SPENT_H

#include "base/json.h"
#include "render/view.h"

void render_time_spent(struct text *out, const struct report *report, const struct view *view);

/* The same for the page. */
void html_time_spent(struct json *json, const struct report *report, const struct view *view);

#endif
