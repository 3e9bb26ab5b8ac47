/* The text report's table of transfers: one line for each dataset, source line, direction and path.
 */
#ifndef H5SAN_RENDER_LEDGER_H
#define H5SAN_RENDER_LEDGER_H

#include "render/view.h"

void render_ledger(struct text *out, const struct report *report, const struct view *view);

#endif
