#include "render/text.h"

#include "model/message.h"
#include "render/ledger.h"
#include "render/processes.h"
#include "render/source.h"
#include "render/suppressions.h"
#include "render/verdict.h"

enum {
    WIDTH = 100,
    SHOWN_PER_LINE = 3, /* findings of one check at one source line */
    SHOWN_IN_ALL = 20
};

struct tally {
    struct entry entry;
    size_t count;
};

void render_finding(struct text *out, const struct report *report,
                    const struct report_finding *item, bool color)
{
    struct text ranks = {0}, source = {0};

    if (item->ranks.run_count)
        ranks_format(&ranks, &item->ranks);
    source_line(&source, report, item->finding->location);
    finding_format(out, item->finding,
                   &(struct message_style){color, WIDTH, ranks.length ? ranks.data : NULL,
                                           source.length ? source.data : NULL});
    text_free(&source);
    text_free(&ranks);
}

static void render_findings(struct text *out, const struct report *report, const struct view *view)
{
    struct entry *tallies = NULL;
    size_t shown = 0, folded = 0, quiet = 0;
    size_t per_line = view->max_repeats ? larger(view->max_repeats, SHOWN_PER_LINE) : SIZE_MAX;
    bool lacks_lines = false;

    for (size_t i = 0; i < report->finding_count; i++) {
        const struct report_finding *item = report->sorted_findings[i];
        uint64_t key =
            hash_string(location_hash(item->finding->location), finding_check_name(item->finding));
        struct tally *tally = must(table_get(&tallies, key, sizeof *tally));
        if (!view_shows(view, report, item)) {
            quiet++;
        } else if (!view->all &&
                   (tally->count++ >= per_line || shown >= larger(per_line, SHOWN_IN_ALL))) {
            folded++;
        } else {
            shown++;
            text_add(out, "\n");
            render_finding(out, report, item, view->color);
            lacks_lines |= location_lacks_lines(item->finding->location);
        }
    }
    if (folded || quiet || lacks_lines)
        text_add(out, "\n");
    if (folded)
        text_format(out, "%zu more finding%s; report --all shows them\n", folded, plural(folded));
    if (quiet && view->stream != stderr)
        text_format(
            out, "%zu note%s on failed calls that the program handled; report --all shows them\n",
            quiet, plural(quiet));
    if (lacks_lines)
        text_add(out, DEBUG_INFORMATION_HINT "\n");
    table_free(&tallies, NULL);
}

/* Without this, "no problems found" would seem to speak of the whole job. */
static void render_filters(struct text *out, const struct filter *filter)
{
    const char *const flags[] = {
        filter->file ? "--file" : NULL, filter->dataset ? "--dataset" : NULL,
        filter->checks ? "--check" : NULL, filter->ranks.run_count ? "--rank" : NULL};
    struct text given = {0};

    for (size_t i = 0; i < LENGTH(flags); i++) {
        if (flags[i]) {
            text_separate(&given, " and ");
            text_add(&given, flags[i]);
        }
    }
    if (given.length)
        text_format(out, "  counting only what matches %s\n", given.data);
    text_free(&given);
}

void render_text(const struct report *report, const struct view *view)
{
    struct text out = {0};

    text_format(&out, "%sh5san: ", view->color ? "\033[1m" : "");
    render_verdict(&out, report);
    text_format(&out, "%s\n", view->color ? "\033[0m" : "");
    render_filters(&out, &report->filter);
    render_findings(&out, report, view);
    render_suppression_use(&out, report);
    render_processes(&out, report);
    /* Under `run`, the process has just said so on the same stream. */
    if (view->stream != stderr)
        render_unchecked(&out, report);
    render_ledger(&out, report, view);
    render_flush(&out, view);
    text_free(&out);
}
