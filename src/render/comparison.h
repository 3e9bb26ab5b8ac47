/* The output of `h5san diff`. */
#ifndef H5SAN_RENDER_COMPARISON_H
#define H5SAN_RENDER_COMPARISON_H

#include "render/view.h"
#include "report/comparison.h"

void render_comparison(const struct comparison *comparison, const struct view *view);
void render_comparison_json(const struct comparison *comparison, const struct view *view);

#endif
