#include "hdf5/selection.h"

#include "base/table.h"

enum {
    BATCH_WORDS = 1 << 16,
    MOST_BATCHES = 4, /* for each, HDF5 passes over all earlier blocks again */
    /* With how many slabs the pieces of irregular selections may be compared: at first, and for
     * each selection and each piece. */
    FIRST_CREDIT = 1 << 17,
    CREDIT_FOR_A_SELECTION = 128,
    CREDIT_FOR_A_PIECE = 2
};

/* HDF5 has no getter for the offset, but it shows in the bounds of a point far from zero. */
static bool read_offset(struct selection *selection)
{
    const hsize_t far = UINT64_C(1) << 62;
    hsize_t start[MAX_DIMS], one[MAX_DIMS], low[MAX_DIMS], high[MAX_DIMS];
    hid_t probe = h5()->Scopy(selection->copy);

    for (unsigned i = 0; i < MAX_DIMS; i++) {
        start[i] = far;
        one[i] = 1;
    }
    bool known = h5()->Sselect_hyperslab(probe, H5S_SELECT_SET, start, NULL, one, NULL) >= 0 &&
                 h5()->Sget_select_bounds(probe, low, high) >= 0;
    for (unsigned i = 0; known && i < selection->space->ndims; i++)
        selection->offset[i] = (hssize_t)(low[i] - far);
    h5()->Sclose(probe);
    return known;
}

/* HDF5's own bounds fail, or hide the largest coordinate, when one is negative. */
static bool widen_bounds(const struct piece *piece, void *context)
{
    struct selection *selection = context;

    for (unsigned i = 0; i < selection->space->ndims; i++) {
        if (!piece->index || (int64_t)piece->first[i] < (int64_t)selection->low[i])
            selection->low[i] = piece->first[i];
        if (!piece->index || (int64_t)piece->last[i] > (int64_t)selection->high[i])
            selection->high[i] = piece->last[i];
    }
    return false;
}

static void bound_regular(struct selection *selection)
{
    for (unsigned i = 0; i < selection->space->ndims; i++) {
        bool endless =
            selection->count[i] == EXTENT_UNLIMITED || selection->block[i] == EXTENT_UNLIMITED;
        selection->low[i] = selection->start[i] + (extent_t)selection->offset[i];
        selection->high[i] = endless ? EXTENT_UNLIMITED
                                     : selection->low[i] +
                                           (selection->count[i] - 1) * selection->stride[i] +
                                           selection->block[i] - 1;
    }
}

/* All but the bounds of a hyperslab or of points. */
static bool open_outline(struct selection *selection, const struct space *space)
{
    *selection = (struct selection){.space = space, .copy = space_copy(space)};
    if (space->kind == SELECTION_ALL) {
        for (unsigned i = 0; i < space->ndims; i++)
            selection->high[i] = space->dimensions[i] - 1;
        return true;
    }
    if (selection->copy < 0 || !read_offset(selection))
        return false;
    selection->regular =
        space->kind == SELECTION_HYPERSLAB && h5()->Sis_regular_hyperslab(selection->copy) > 0 &&
        h5()->Sget_regular_hyperslab(selection->copy, selection->start, selection->stride,
                                     selection->count, selection->block) >= 0;
    return true;
}

bool selection_open(struct selection *selection, const struct space *space)
{
    struct piece piece;

    if (!open_outline(selection, space))
        return false;
    if (selection->regular)
        bound_regular(selection);
    else if (space->kind != SELECTION_ALL)
        selection_find(selection, widen_bounds, selection, &piece);
    return true;
}

void selection_close(struct selection *selection)
{
    if (selection->copy >= 0)
        h5()->Sclose(selection->copy);
}

bool selection_find(const struct selection *selection,
                    bool (*matches)(const struct piece *piece, void *context), void *context,
                    struct piece *piece)
{
    unsigned ndims = selection->space->ndims;
    bool points = selection->space->kind == SELECTION_POINTS, found = false;

    piece->index = 0;
    if (selection->regular || selection->space->kind == SELECTION_ALL || !ndims) {
        memcpy(piece->first, selection->low, sizeof piece->first);
        memcpy(piece->last, selection->high, sizeof piece->last);
        return matches(piece, context);
    }
    hssize_t total = points ? (hssize_t)selection->space->count
                            : h5()->Sget_select_hyper_nblocks(selection->copy);
    if (total <= 0)
        return false;
    size_t width = points ? ndims : 2 * ndims;
    size_t room = larger(smaller(BATCH_WORDS / width, (uint64_t)total),
                         points ? 1 : (uint64_t)total / MOST_BATCHES + 1);
    hsize_t spare[2 * MAX_DIMS], *batch = calloc(room, width * sizeof *batch);
    hsize_t *list = batch ? batch : spare;
    for (uint64_t done = 0, size; !found && (hssize_t)done < total; done += size) {
        size = smaller(batch ? room : 1, (uint64_t)total - done);
        if ((points ? h5()->Sget_select_elem_pointlist
                    : h5()->Sget_select_hyper_blocklist)(selection->copy, done, size, list) < 0)
            break;
        for (uint64_t n = 0; !found && n < size; n++) {
            piece->index = done + n;
            for (unsigned i = 0; i < ndims; i++) {
                piece->first[i] = list[n * width + i] + (extent_t)selection->offset[i];
                piece->last[i] =
                    list[n * width + width - ndims + i] + (extent_t)selection->offset[i];
            }
            found = matches(piece, context);
        }
    }
    free(batch);
    return found;
}

struct shape {
    unsigned ndims;
    const extent_t *dimensions;
};

static bool is_outside(const struct piece *piece, void *context)
{
    const struct shape *shape = context;

    for (unsigned i = 0; i < shape->ndims; i++)
        if (piece->first[i] >= shape->dimensions[i] || piece->last[i] >= shape->dimensions[i])
            return true;
    return false;
}

bool selection_find_outside(const struct selection *selection, const extent_t *dimensions,
                            struct piece *piece)
{
    return selection_find(selection, is_outside,
                          &(struct shape){selection->space->ndims, dimensions}, piece);
}

struct run_walk {
    bool (*visit)(void *context, uint64_t offset, uint64_t count, uint64_t position);
    void *context;
    uint64_t position;
};

static bool visit_runs(void *context, const hsize_t *offsets, const size_t *lengths, size_t runs)
{
    struct run_walk *walk = context;

    for (size_t i = 0; i < runs; walk->position += lengths[i++])
        if (!walk->visit(walk->context, offsets[i], lengths[i], walk->position))
            return false;
    return true;
}

void each_run(const struct space *selection,
              bool (*visit)(void *context, uint64_t offset, uint64_t count, uint64_t position),
              void *context)
{
    space_runs(selection, visit_runs, &(struct run_walk){visit, context});
}

struct point_walk {
    const struct space *space;
    bool (*is_last)(const struct piece *piece, void *context);
    void *context;
    uint64_t left; /* 0 also once the last has come */
    struct piece piece;
};

static bool visit_points(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    struct point_walk *walk = context;
    const struct space *space = walk->space;

    for (uint64_t n = 0; n < count && walk->left; n++) {
        walk->piece.index = position + n;
        coordinates_at(space->ndims, space->dimensions, offset + n, walk->piece.first);
        for (unsigned i = 0; i < space->ndims; i++)
            walk->piece.last[i] = walk->piece.first[i];
        walk->left = walk->is_last(&walk->piece, walk->context) ? 0 : walk->left - 1;
    }
    return walk->left;
}

/* To open a selection copies each of its points twice. */
bool each_piece(const struct space *space, bool (*is_last)(const struct piece *, void *),
                void *context)
{
    struct point_walk walk = {space, is_last, context, space->count};
    struct selection selection;

    if (space->kind == SELECTION_POINTS && space_inside(space, space->dimensions) &&
        space_elements(space) < UINT64_MAX) {
        each_run(space, visit_points, &walk);
        return !walk.left;
    }
    bool is_open = selection_open(&selection, space);
    if (is_open)
        selection_find(&selection, is_last, context, &walk.piece);
    selection_close(&selection);
    return is_open;
}

bool selection_slab(const struct space *space, struct span *slab)
{
    struct selection selection;

    if (space->kind != SELECTION_HYPERSLAB)
        return false;
    if (space_slab(space, slab))
        return true;
    bool is_regular = open_outline(&selection, space) && selection.regular;
    for (unsigned i = 0; is_regular && i < space->ndims; i++)
        slab[i] = (struct span){selection.start[i] + (extent_t)selection.offset[i],
                                selection.stride[i], selection.count[i], selection.block[i]};
    selection_close(&selection);
    return is_regular;
}

struct merging {
    struct region *region;
    uint64_t *credit;
};

static bool add_piece(const struct piece *piece, void *context)
{
    const struct merging *merging = context;
    struct region *region = merging->region;

    *merging->credit += CREDIT_FOR_A_PIECE;
    if (*merging->credit < region->count) {
        region_forget(region);
        return true;
    }
    *merging->credit -= region->count;
    region_add_box(region, piece->first, piece->last);
    return region->unknown;
}

static ASIDE void add_pieces(struct region *region, const struct space *space, bool is_read)
{
    static uint64_t credits[2] = {FIRST_CREDIT, FIRST_CREDIT};
    struct span slab[MAX_DIMS];

    if (region_holds_box(region, space->low, space->high))
        return;
    if (selection_slab(space, slab)) {
        region_add(region, slab);
        return;
    }
    credits[is_read] += CREDIT_FOR_A_SELECTION;
    if (!each_piece(space, add_piece, &(struct merging){region, &credits[is_read]}))
        region_forget(region);
}

void region_add_selection(struct region *region, const struct space *space, bool is_read)
{
    static const extent_t origin[1];
    uint64_t in_bounds = 1;

    if (region->unknown || !space->count)
        return;
    if (RARELY(!space->ndims && region->ndims == 1)) {
        region_add_box(region, origin, origin);
        return;
    }
    if (RARELY(!space->bounded || space->ndims != region->ndims)) {
        region_forget(region);
        return;
    }
    for (unsigned i = 0; i < space->ndims; i++)
        in_bounds *= space->high[i] - space->low[i] + 1;
    /* A list of points may name one twice. */
    if (in_bounds == space->count && (space->kind != SELECTION_POINTS || in_bounds == 1))
        region_add_box(region, space->low, space->high);
    else
        add_pieces(region, space, is_read);
}
