/* The ledger as CSV (RFC 4180), with the rows and names of the JSON report's `io`. */
#ifndef H5SAN_RENDER_CSV_H
#define H5SAN_RENDER_CSV_H

#include "render/view.h"

void render_csv(const struct report *report, const struct view *view);

#endif
