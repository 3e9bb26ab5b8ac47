#include "checks/bounds/selection_notes.h"

enum {
    DIMENSIONS_SHOWN = 3
};

void note_hdf5_fails(struct finding *finding, const struct transfer *transfer)
{
    const char *verb = direction_names[transfer->direction];

    if (transfer->chunk)
        finding_note(finding, "HDF5 fails the call");
    else if (transfer->path == PATH_ASYNC_INLINE)
        finding_note(finding,
                     "HDF5 fails the call at once, so the error is in its return value and "
                     "the event set stays clean");
    else
        finding_note(finding,
                     "HDF5 fails the call with \"can't synchronously %s data\"; "
                     "\"synchronously\" only means that this was not H5D%s_async, and is "
                     "not the cause",
                     verb, verb);
    if (transfer->collective && transfer->handle->file->options.enforce)
        finding_note(finding, "this rank still took part in the collective call, with nothing "
                              "selected, so that the others do not wait for it");
}

static void note_arithmetic(struct finding *finding, const struct selection *selection, unsigned i)
{
    struct text offset = {0};

    if (selection->count[i] == EXTENT_UNLIMITED || selection->block[i] == EXTENT_UNLIMITED) {
        finding_note(finding, "its count or block is H5S_UNLIMITED (or -1), which only the mapping "
                              "of a virtual dataset may use");
        return;
    }
    if (selection->offset[i])
        text_format(&offset, " + offset %" PRId64, (int64_t)selection->offset[i]);
    finding_note(finding,
                 "its last index is start %" PRId64 " + (count %" PRId64 " - 1) x stride %" PRId64
                 " + block %" PRId64 " - 1%s = %" PRId64,
                 (int64_t)selection->start[i], (int64_t)selection->count[i],
                 (int64_t)selection->stride[i], (int64_t)selection->block[i], text_string(&offset),
                 (int64_t)selection->high[i]);
    text_free(&offset);
}

static void note_if_negative(struct finding *finding, const char *name, extent_t value,
                             extent_t limit)
{
    struct text fit = {0};

    if ((int64_t)value >= 0)
        return;
    if ((int64_t)value >= INT32_MIN && (uint32_t)value < limit)
        text_format(&fit, "; if %" PRIu32 " was meant, which would fit, it overflowed a 32-bit int",
                    (uint32_t)value);
    finding_note(finding,
                 "%s %" PRIu64 " is the negative number %" PRId64 ", sign-extended to hsize_t%s",
                 name, value, (int64_t)value, text_string(&fit));
    text_free(&fit);
}

static void note_negatives(struct finding *finding, const struct selection *selection,
                           const struct piece *piece, unsigned i, extent_t limit)
{
    if (!selection->regular) {
        note_if_negative(finding, "coordinate", piece->first[i] - (extent_t)selection->offset[i],
                         limit);
        return;
    }
    note_if_negative(finding, "start", selection->start[i], limit);
    note_if_negative(finding, "stride", selection->stride[i], limit);
    note_if_negative(finding, "count", selection->count[i], limit);
    note_if_negative(finding, "block", selection->block[i], limit);
}

static void note_range(struct finding *finding, const struct selection *selection,
                       const struct space *limit, const char *whose, unsigned i)
{
    struct text bound = {0};
    int64_t low = (int64_t)selection->low[i], high = (int64_t)selection->high[i];

    if (!limit->dimensions[i])
        text_add(&bound, "is empty in it");
    else if (low < 0 || high < 0)
        text_format(&bound, "has only 0..%" PRIu64, limit->dimensions[i] - 1);
    else
        text_format(&bound, "ends at %" PRIu64, limit->dimensions[i] - 1);
    finding_note(finding, "dimension %u selects %" PRId64 "..%" PRId64 ", but %s %s (shape %s)", i,
                 low, high, whose, text_string(&bound), space_shape(limit).text);
    text_free(&bound);
}

static void add_signed_point(struct text *out, unsigned ndims, const extent_t *point)
{
    for (unsigned i = 0; i < ndims; i++)
        text_format(out, "%s%" PRId64, i ? ", " : "(", (int64_t)point[i]);
    text_add(out, ")");
}

static void note_piece(struct finding *finding, const struct selection *selection,
                       const struct piece *piece)
{
    struct text where = {0};
    unsigned ndims = selection->space->ndims;
    bool is_point = selection->space->kind == SELECTION_POINTS, shifted = false;

    add_signed_point(&where, ndims, piece->first);
    if (!is_point) {
        text_add(&where, "..");
        add_signed_point(&where, ndims, piece->last);
    }
    for (unsigned i = 0; i < ndims; i++)
        shifted |= selection->offset[i] != 0;
    if (shifted) {
        text_add(&where, ", after adding the offset ");
        add_signed_point(&where, ndims, (const extent_t *)selection->offset);
    }
    finding_note(finding, "the first %s outside is number %" PRIu64 ", counting from 0: %s",
                 is_point ? "point" : "block", piece->index, text_string(&where));
    text_free(&where);
}

void note_outside(struct finding *finding, const struct selection *selection,
                  const struct space *limit, const char *whose)
{
    struct piece piece;
    unsigned shown = 0;

    if (!selection_find_outside(selection, limit->dimensions, &piece))
        return;
    for (unsigned i = 0; i < limit->ndims && shown < DIMENSIONS_SHOWN; i++) {
        if (selection->low[i] < limit->dimensions[i] && selection->high[i] < limit->dimensions[i])
            continue;
        shown++;
        note_range(finding, selection, limit, whose, i);
        if (selection->regular)
            note_arithmetic(finding, selection, i);
        note_negatives(finding, selection, &piece, i, limit->dimensions[i]);
    }
    if (!selection->regular && selection->space->kind != SELECTION_ALL)
        note_piece(finding, selection, &piece);
    finding_numbers(finding, "shape", limit->dimensions, limit->ndims);
    finding_numbers(finding, "low", selection->low, limit->ndims);
    finding_numbers(finding, "high", selection->high, limit->ndims);
}
