/* A problem, and a single finding, as people read them. */
#ifndef H5SAN_RENDER_PROBLEM_H
#define H5SAN_RENDER_PROBLEM_H

#include "render/view.h"

void render_finding(struct text *out, const struct report *report,
                    const struct report_finding *item, bool color);

/* With its consequences, and as many of its findings as the view asks for. */
void render_problem(struct text *out, const struct report *report, const struct problem *problem,
                    const struct view *view);

/* Appends "lossy-conversion at save.py:12: /ids", in the user's own bytes. */
void problem_title(struct text *out, const struct problem *problem);

#endif
