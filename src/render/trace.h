/* The processes' traces as Trace Event JSON, which Perfetto opens. */
#ifndef H5SAN_RENDER_TRACE_H
#define H5SAN_RENDER_TRACE_H

#include "render/view.h"

/* Whether any process that the filter admits has a trace that can be read. */
bool report_has_trace(struct report *report, struct text *why_not);

/* What a trace lacks is said in the JSON and on stderr. */
void render_trace(const struct report *report, const struct view *view);

#endif
