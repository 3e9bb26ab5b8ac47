#include "render/inspection.h"

#include <inttypes.h>

enum {
    LOSSES_SHOWN = 20
};

static void add_file(struct text *out, const struct inspected_file *file)
{
    const struct walk_tally *tally = &file->tally;

    text_visible(out, file->name);
    if (!file->has_opened) {
        text_add(out, ": does not open\n");
        return;
    }
    text_format(out,
                ": %s %" PRIu64 " group%s, %" PRIu64 " %sdataset%s, %" PRIu64
                " attribute%s and %s of data%s\n",
                tally->faults ? "still readable are" : "read", tally->groups, plural(tally->groups),
                tally->datasets, tally->faults ? "whole " : "", plural(tally->datasets),
                tally->attributes, plural(tally->attributes), words_bytes(tally->bytes).text,
                file->is_finished ? "" : "; HDF5 kept failing, so the rest was not examined");
}

static void add_loss(struct text *out, const struct loss *loss)
{
    struct text line = {0};

    text_format(&line, "%s in %s: ", loss->object, loss->file);
    if (loss->cut)
        text_format(&line, "not read to its end, since %s", loss->cut);
    else
        text_format(&line, "%" PRIu64 " of %" PRIu64 " elements are readable",
                    loss->elements - loss->lost, loss->elements);
    if (loss->where)
        text_format(&line, "; lost are %s", loss->where);
    text_visible(out, text_string(&line));
    text_add(out, "\n");
    text_free(&line);
}

void render_inspection(struct text *out, const struct report *report, bool all)
{
    size_t shown = all ? report->loss_count : smaller(report->loss_count, LOSSES_SHOWN);

    for (size_t i = 0; i < report->inspected_count; i++)
        add_file(out, &report->inspected[i]);
    for (size_t i = 0; i < shown; i++)
        add_loss(out, &report->losses[i]);
    if (shown < report->loss_count)
        text_format(out, "and %zu more such datasets; --all shows them\n",
                    report->loss_count - shown);
}

void json_inspection(struct json *json, const struct report *report)
{
    json_open(json, "inspected", '[');
    for (size_t i = 0; i < report->inspected_count; i++) {
        const struct inspected_file *file = &report->inspected[i];
        json_open(json, NULL, '{');
        json_string(json, "file", file->name);
        json_bool(json, "opened", file->has_opened);
        json_bool(json, "complete", file->is_finished);
        json_number(json, "groups", file->tally.groups);
        json_number(json, "datasets", file->tally.datasets);
        json_number(json, "attributes", file->tally.attributes);
        json_number(json, "bytes", file->tally.bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "losses", '[');
    for (const struct loss *loss = report->losses; loss < report->losses + report->loss_count;
         loss++) {
        json_open(json, NULL, '{');
        json_string(json, "file", loss->file);
        json_string(json, "object", loss->object);
        json_number(json, "elements", loss->elements);
        json_number(json, "lost", loss->lost);
        json_string(json, "where", loss->where);
        json_string(json, "cut", loss->cut);
        json_close(json, '}');
    }
    json_close(json, ']');
}
