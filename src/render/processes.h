/* The text report's account of processes that did not end well, and of records left out. */
#ifndef H5SAN_RENDER_PROCESSES_H
#define H5SAN_RENDER_PROCESSES_H

#include "render/view.h"

void render_processes(struct text *out, const struct report *report);
void render_unchecked(struct text *out, const struct report *report);

#endif
