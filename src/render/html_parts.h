/* The parts of the data that the page draws. That JSON is the page's own, and may change. */
#ifndef H5SAN_RENDER_HTML_PARTS_H
#define H5SAN_RENDER_HTML_PARTS_H

#include "base/json.h"
#include "render/view.h"

enum {
    RANK_BINS = 128
};

/* The ranks that the filter admits, cut into `bins` of `width`. */
struct rank_axis {
    int first;
    size_t count, width, bins;
};

/* The problems, and those that the filter hides. */
void html_problems(struct json *json, const struct report *report, const struct view *view);

/* Every transfer, by source line. What has no room as a row of its own is in its line's sum. */
void html_ledger(struct json *json, const struct report *report, const struct view *view,
                 const struct rank_axis *axis);

void html_charts(struct json *json, const struct report *report, const struct rank_axis *axis);

void html_flame(struct json *json, const struct report *report);

void html_frame(struct json *json, const char *key, const struct location *frame);
void html_series(struct json *json, const char *key, const uint64_t *values, size_t count);

/* The user's frames as an array, innermost first; or the place alone if there are none. */
void html_callers(struct json *json, const char *key, const struct location *place);

#endif
