/* The HTML report: page/page.html, with each {{name}} replaced by that file of page/ and {{data}}
 * by the report as JSON. Names reach the page only inside that JSON. The data is capped and binned,
 * so that the page's size does not grow with the job's. */
#ifndef H5SAN_RENDER_HTML_H
#define H5SAN_RENDER_HTML_H

#include "render/view.h"

void render_html(const struct report *report, const struct view *view);

#endif
