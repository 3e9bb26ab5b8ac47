/* What all formats of a report share. Names are the user's bytes, and stay text in all of them. */
#ifndef H5SAN_RENDER_VIEW_H
#define H5SAN_RENDER_VIEW_H

#include "report/report.h"

#include <stdio.h>

struct view {
    FILE *stream;
    bool color, all;
    unsigned max_repeats;
    const struct report *unfiltered; /* for a filtered page, which says what it hides; or NULL */
};

/* Notes on failures that the program handled are for those who ask for them. */
static inline bool view_shows(const struct view *view, const struct report *report,
                              const struct report_finding *item)
{
    return view->all || item->is_loud || report->filter.checks;
}

static inline bool view_shows_problem(const struct view *view, const struct report *report,
                                      const struct problem *problem)
{
    return view->all || problem->is_loud || report->filter.checks;
}

/* Writes what `out` holds and empties it, so that a long report needs little memory. */
void render_flush(struct text *out, const struct view *view);

#endif
