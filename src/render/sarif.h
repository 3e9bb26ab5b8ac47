/* The findings as SARIF 2.1.0, which code review tools show beside the source line. */
#ifndef H5SAN_RENDER_SARIF_H
#define H5SAN_RENDER_SARIF_H

#include "render/view.h"

void render_sarif(const struct report *report, const struct view *view);

#endif
