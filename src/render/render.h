/* A report in each of its formats. Names are the user's bytes, and stay text in all of them. */
#ifndef H5SAN_RENDER_RENDER_H
#define H5SAN_RENDER_RENDER_H

#include "report/report.h"

#include <stdio.h>

struct view {
    FILE *stream;
    bool color, all;
    unsigned max_repeats;
};

void render_text(const struct report *report, const struct view *view);
void render_json(const struct report *report, const struct view *view);
void render_html(const struct report *report, const struct view *view);
void render_sarif(const struct report *report, const struct view *view);
void render_csv(const struct report *report, const struct view *view);
void render_baseline(const struct report *report, const struct view *view);

/* Notes on failures that the program handled are for those who ask for them. */
static inline bool view_shows(const struct view *view, const struct report *report,
                              const struct report_finding *item)
{
    return view->all || item->is_loud || report->filter.checks;
}

/* Parts of the text report. */
void render_finding(struct text *out, const struct report *report,
                    const struct report_finding *item, bool color);
void render_processes(struct text *out, const struct report *report);
void render_unchecked(struct text *out, const struct report *report);
void render_suppression_use(struct text *out, const struct report *report);
void render_ledger(struct text *out, const struct report *report, const struct view *view);

/* "1 process crashed; 2 errors, 1 warning in 4 processes". */
void render_verdict(struct text *out, const struct report *report);

/* Its first part, into an empty text: nothing if the run is whole. */
void render_troubles(struct text *out, const struct report *report);

/* Appends the line of source at `location`, unless the file has changed since the job ran. */
bool source_line(struct text *out, const struct report *report, const struct location *location);

/* Writes what `out` holds and empties it, so that a long report needs little memory. */
void render_flush(struct text *out, const struct view *view);

#endif
