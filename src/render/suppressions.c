#include "render/suppressions.h"

#include <inttypes.h>

enum {
    UNUSED_SHOWN = 10
};

void render_suppression_use(struct text *out, const struct report *report)
{
    const struct suppression *first = report->suppressions.items;
    struct text line = {0};
    size_t unused = 0;

    for (size_t i = 0; i < report->suppressions.count; i++) {
        const struct suppression *item = &first[i];
        if (!item->hits && ++unused > UNUSED_SHOWN)
            continue;
        text_clear(&line);
        if (item->hits)
            text_format(&line, "suppressed %" PRIu64 " time%s: ", item->hits, plural(item->hits));
        else
            text_add(&line, "unused suppression: ");
        text_format(&line, "%s (%s, line %u)", item->rule, item->origin ? item->origin : "?",
                    item->line);
        text_add(out, i ? "" : "\n");
        text_visible(out, text_string(&line));
        text_add(out, "\n");
    }
    if (unused > UNUSED_SHOWN)
        text_format(out, "and %zu more unused suppressions; --format json lists them\n",
                    unused - UNUSED_SHOWN);
    text_free(&line);
}

static void add_once(struct text *out, struct entry **written, const char *rule)
{
    if (table_find(*written, hash_string(0, rule)))
        return;
    must(table_add(written, hash_string(0, rule), sizeof(struct entry)));
    text_visible(out, rule);
    text_add(out, "\n");
}

void render_baseline(const struct report *report, const struct view *view)
{
    struct text out = {0}, rule = {0};
    struct entry *written = NULL;

    text_add(&out, "# h5san suppressions: check:glob, where the glob matches an object, file, "
                   "function,\n# source file or module.\n");
    for (size_t i = 0; i < report->suppressions.count; i++)
        if (report->suppressions.items[i].hits)
            add_once(&out, &written, report->suppressions.items[i].rule);
    for (size_t i = 0; i < report->finding_count; i++) {
        /* No rule can name a check that this h5san does not know. */
        if (report->sorted_findings[i]->finding->unknown_check)
            continue;
        text_clear(&rule);
        suppression_for(&rule, report->sorted_findings[i]->finding);
        if (report->sorted_findings[i]->is_loud)
            add_once(&out, &written, text_string(&rule));
    }
    render_flush(&out, view);
    table_free(&written, NULL);
    text_free(&rule);
    text_free(&out);
}
