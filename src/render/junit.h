/* The problems as JUnit XML, which CI systems show as failed tests. */
#ifndef H5SAN_RENDER_JUNIT_H
#define H5SAN_RENDER_JUNIT_H

#include "render/view.h"

void render_junit(const struct report *report, const struct view *view);

#endif
