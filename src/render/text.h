/* The text report: the verdict, the findings, what became of the processes, and the ledger. */
#ifndef H5SAN_RENDER_TEXT_H
#define H5SAN_RENDER_TEXT_H

#include "render/view.h"

void render_text(const struct report *report, const struct view *view);

#endif
