#include "checks/bounds/selection_notes.h"

enum {
    DIMENSIONS_SHOWN = 3
};

/* Whether the text of HDF5's error reaches the user: printed, or in an exception. */
static bool user_reads_error(const struct transfer *transfer)
{
    struct language language = language_of(call_place(transfer->call));

    return guard_hdf5_prints() || speaks(language, IN_H5PY) || speaks(language, IN_PYTABLES);
}

void note_hdf5_fails(struct finding *finding, const struct transfer *transfer)
{
    const char *verb = direction_names[transfer->direction];

    if (!transfer->chunk && transfer->path == PATH_ASYNC_INLINE)
        finding_note(finding,
                     "HDF5 fails the call at once, so the error is in its return value and "
                     "the event set stays clean");
    else if (transfer->chunk || !user_reads_error(transfer))
        finding_note(finding, "HDF5 fails the call");
    else
        finding_note(finding,
                     "HDF5 fails the call with \"can't synchronously %s data\"; "
                     "\"synchronously\" only means that this was not an asynchronous call, and is "
                     "not the cause",
                     verb);
    if (transfer->collective && transfer->handle->file->options.enforce)
        finding_note(finding, "this rank still took part in the collective call, with nothing "
                              "selected, so that the others do not wait for it");
}

static void note_arithmetic(struct finding *finding, const struct selection *selection, unsigned i)
{
    struct text offset = {0};
    bool from_one = has_fortran_order(finding->location);

    if (selection->count[i] == EXTENT_UNLIMITED || selection->block[i] == EXTENT_UNLIMITED) {
        finding_note(finding,
                     "its count or block is H5S_UNLIMITED%s (or -1), which only the mapping "
                     "of a virtual dataset may use",
                     from_one ? "_F" : "");
        return;
    }
    if (selection->offset[i])
        text_format(&offset, " + offset %" PRId64, (int64_t)selection->offset[i]);
    finding_note(finding,
                 "its last index is start %" PRId64 " + (count %" PRId64 " - 1) x stride %" PRId64
                 " + block %" PRId64 "%s%s = %" PRId64,
                 (int64_t)selection->start[i], (int64_t)selection->count[i],
                 (int64_t)selection->stride[i], (int64_t)selection->block[i],
                 from_one ? "" : " - 1", text_string(&offset),
                 index_at(finding->location, selection->high[i]));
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
        note_if_negative(
            finding, "coordinate",
            (extent_t)index_at(finding->location, piece->first[i] - (extent_t)selection->offset[i]),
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
    const struct location *place = finding->location;
    int64_t low = index_at(place, selection->low[i]), high = index_at(place, selection->high[i]);
    int64_t first = index_at(place, 0), last = index_at(place, limit->dimensions[i] - 1);

    if (!limit->dimensions[i])
        text_add(&bound, "is empty in it");
    else if (low < first || high < first)
        text_format(&bound, "has only %" PRId64 "..%" PRId64, first, last);
    else
        text_format(&bound, "ends at %" PRId64, last);
    finding_note(finding, "dimension %u selects %" PRId64 "..%" PRId64 ", but %s %s (shape %s)",
                 dimension_at(place, limit->ndims, i), low, high, whose, text_string(&bound),
                 space_shape_at(finding->location, limit).text);
    text_free(&bound);
}

static void add_signed_point(struct text *out, unsigned ndims, const extent_t *point, bool reversed,
                             extent_t origin)
{
    for (unsigned i = 0; i < ndims; i++)
        text_format(out, "%s%" PRId64, i ? ", " : "(",
                    (int64_t)(point[reversed ? ndims - 1 - i : i] + origin));
    text_add(out, ")");
}

static void note_piece(struct finding *finding, const struct selection *selection,
                       const struct piece *piece)
{
    struct text where = {0};
    unsigned ndims = selection->space->ndims;
    bool is_point = selection->space->kind == SELECTION_POINTS, shifted = false;
    bool reversed = has_fortran_order(finding->location);
    unsigned origin = reversed ? 1 : 0;

    add_signed_point(&where, ndims, piece->first, reversed, origin);
    if (!is_point) {
        text_add(&where, "..");
        add_signed_point(&where, ndims, piece->last, reversed, origin);
    }
    for (unsigned i = 0; i < ndims; i++)
        shifted |= selection->offset[i] != 0;
    if (shifted) {
        text_add(&where, ", after adding the offset ");
        add_signed_point(&where, ndims, (const extent_t *)selection->offset, reversed, 0);
    }
    finding_note(finding, "the first %s outside is number %" PRIu64 ", counting from %u: %s",
                 is_point ? "point" : "block", piece->index + origin, origin, text_string(&where));
    text_free(&where);
}

void note_outside(struct finding *finding, const struct selection *selection,
                  const struct space *limit, const char *whose)
{
    struct piece piece;
    unsigned shown = 0;

    if (!finding || !selection_find_outside(selection, limit->dimensions, &piece))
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
    note_dimension_order(finding, finding->location);
    finding_numbers(finding, "shape", limit->dimensions, limit->ndims);
    finding_numbers(finding, "low", selection->low, limit->ndims);
    finding_numbers(finding, "high", selection->high, limit->ndims);
}
