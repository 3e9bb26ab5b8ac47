#include "render/csv.h"

#include "base/clock.h"

#include <inttypes.h>

#define HEADING                                                                                    \
    "file,object,direction,path,io_mode,local_cause,global_cause,no_selection_io_cause,ranks,"     \
    "source,function,line,calls,failed,bytes,seconds\r\n"

/* A spreadsheet runs a cell that begins like a formula even if it is quoted, unless an apostrophe
 * comes first. A leading tab or return is harmless, having become \xHH. */
static void add_cell(struct text *out, const char *value)
{
    struct text visible = {0};

    text_visible(&visible, value ? value : "");
    const char *at = text_string(&visible), *start = at + strspn(at, " ");
    if (*at) {
        text_add(out, *start && strchr("=+-@", *start) ? "\"'" : "\"");
        for (; *at; at++)
            text_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        text_add(out, "\"");
    }
    text_add(out, ",");
    text_free(&visible);
}

static void add_causes(struct text *out, const struct cause *causes, uint32_t bits)
{
    struct text names = {0};

    causes_format(&names, causes, bits, false);
    add_cell(out, text_string(&names));
    text_free(&names);
}

static void add_row(struct text *out, const struct report_row *row)
{
    const struct location *location = location_or_nowhere(row->location);
    int32_t selection_cause = row->mode.selection_cause;
    struct text ranks = {0};

    ranks_list(&ranks, &row->ranks);
    add_cell(out, row->dataset->file);
    add_cell(out, row->dataset->name);
    add_cell(out, direction_names[row->direction]);
    add_cell(out, row->path_name);
    add_cell(out, io_mode_name(row->mode.mode));
    add_causes(out, collective_causes, row->mode.local_cause);
    add_causes(out, collective_causes, row->mode.global_cause);
    add_causes(out, selection_causes,
               selection_cause == MODE_UNKNOWN ? 0 : (uint32_t)selection_cause);
    add_cell(out, text_string(&ranks));
    add_cell(out, location->file);
    add_cell(out, location->function);
    if (location->file)
        text_number(out, location->line);
    text_format(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ".%09" PRIu64 "\r\n",
                row->calls, row->failed, row->bytes, row->nanoseconds / SECOND,
                row->nanoseconds % SECOND);
    text_free(&ranks);
}

void render_csv(const struct report *report, const struct view *view)
{
    struct text out = {0};

    fputs(HEADING, view->stream);
    for (const struct report_row *row = report->rows; row; row = row->next) {
        add_row(&out, row);
        render_flush(&out, view);
    }
    text_free(&out);
}
