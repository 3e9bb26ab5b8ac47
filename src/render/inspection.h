/* What `h5san inspect` could read of each file. */
#ifndef H5SAN_RENDER_INSPECTION_H
#define H5SAN_RENDER_INSPECTION_H

#include "base/json.h"
#include "render/view.h"

void render_inspection(struct text *out, const struct report *report, bool all);

/* The members "inspected" and "losses". */
void json_inspection(struct json *json, const struct report *report);

#endif
