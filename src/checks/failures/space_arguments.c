/* Names the argument at fault in a failed call on a dataspace or its selection. */
#include "checks/failures/blame.h"

/* The rank, the sizes and their maxima are the arguments from `first` on. */
static void explain_extent(const struct call *call, size_t first, struct findings *out)
{
    const struct location *place = call_place(call);
    const extent_t *sizes = argument_pointer(call, first + 1);
    const extent_t *limits = argument_pointer(call, first + 2);
    unsigned ndims = (unsigned)argument_value(call, first);

    if (blame_ndims(out, call, argument_value(call, first), 0))
        return;
    if (ndims && !sizes)
        argument_fault(out, "null-argument", call, "dims is NULL, but the rank is %u", ndims);
    for (unsigned i = 0; i < ndims && sizes && !out->first; i++)
        if (sizes[i] == EXTENT_UNLIMITED)
            finding_fix(argument_fault(out, "unlimited-size", call,
                                       "dims (%s) is unlimited, or -1, in dimension %u",
                                       shape_at(place, ndims, sizes).text,
                                       dimension_at(place, ndims, i)),
                        FIX_UNLIMITED_IN_MAXIMUM);
        else if (limits && limits[i] < sizes[i])
            finding_fix(argument_fault(out, "size-above-maximum", call,
                                       "dims (%s) exceeds maxdims (%s) in dimension %u",
                                       shape_at(place, ndims, sizes).text,
                                       shape_at(place, ndims, limits).text,
                                       dimension_at(place, ndims, i)),
                        FIX_RAISE_MAXIMUM, words_number(sizes[i]).text);
    if (sizes)
        note_dimension_order(out->first, place);
}

static bool blame_no_dimensions(const struct call *call, hid_t space, struct findings *out)
{
    H5S_class_t kind = h5()->Sget_simple_extent_type(space);

    if (kind != H5S_SCALAR && kind != H5S_NULL)
        return false;
    argument_fault(out, "no-dimensions", call,
                   "the dataspace is %s, so it has no dimensions to select in",
                   kind == H5S_NULL ? "null" : "scalar");
    return true;
}

static void explain_hyperslab(const struct call *call, hid_t space, struct findings *out)
{
    const struct location *place = call_place(call);
    const extent_t *stride = argument_pointer(call, 3), *count = argument_pointer(call, 4),
                   *block = argument_pointer(call, 5);
    int found = h5()->Sget_simple_extent_dims(space, NULL, NULL);
    unsigned ndims = (unsigned)found;
    int64_t operation = argument_value(call, 1);

    if (found < 0 || blame_no_dimensions(call, space, out))
        return;
    if (!argument_pointer(call, 2) || !count) {
        argument_fault(out, "null-argument", call, "%s is NULL", count ? "start" : "count");
        return;
    }
    if (operation < H5S_SELECT_SET || operation > H5S_SELECT_NOTA) {
        argument_fault(out, "bad-operation", call,
                       "op is %" PRId64 ", which is no operation on hyperslabs", operation);
        return;
    }
    if (stride && blame_zero(out, call, "stride", ndims, stride))
        return;
    for (unsigned i = 0; block && i < ndims; i++) {
        extent_t step = stride ? stride[i] : 1;
        if (count[i] <= 1 || block[i] <= step)
            continue;
        struct finding *finding =
            argument_fault(out, "blocks-overlap", call,
                           "in dimension %u the %" PRIu64 " blocks overlap, since block (%" PRIu64
                           ") exceeds stride (%" PRIu64 ")",
                           dimension_at(place, ndims, i), count[i], block[i], step);
        finding_note(finding, "count is %s, and block is %s", shape_at(place, ndims, count).text,
                     shape_at(place, ndims, block).text);
        note_dimension_order(finding, place);
        finding_fix(finding, FIX_SEPARATE_BLOCKS, words_number(block[i]).text);
        return;
    }
    if (operation != H5S_SELECT_SET && h5()->Sget_select_type(space) == H5S_SEL_POINTS)
        argument_fault(out, "mixed-selection", call,
                       "the dataspace has points selected, which do not combine with a hyperslab");
}

static void explain_points(const struct call *call, hid_t space, struct findings *out)
{
    int64_t operation = argument_value(call, 1);

    if (h5()->Iget_type(space) != H5I_DATASPACE || blame_no_dimensions(call, space, out))
        return;
    if (!argument_value(call, 2))
        finding_fix(argument_fault(out, "no-points", call, "the number of points is 0"),
                    FIX_SELECT_NOTHING);
    else if (!argument_pointer(call, 3))
        argument_fault(out, "null-argument", call, "coord is NULL");
    else if (operation != H5S_SELECT_SET && operation != H5S_SELECT_APPEND &&
             operation != H5S_SELECT_PREPEND)
        argument_fault(out, "bad-operation", call,
                       "op is %" PRId64 ", but points can only be set, appended or prepended",
                       operation);
}

/* The call asks about a selection, and answers only for one of the kind `needed`. */
static void explain_query(const struct call *call, hid_t space, H5S_sel_type needed,
                          struct findings *out)
{
    static const char *const kinds[] = {"nothing", "points", "a hyperslab", "everything"};
    H5S_sel_type kind = h5()->Sget_select_type(space);

    if (kind >= 0 && kind <= H5S_SEL_ALL && kind != needed)
        spoiled_follow(argument_fault(out, "wrong-selection", call,
                                      "the dataspace has %s selected, not %s", kinds[kind],
                                      kinds[needed]),
                       space);
}

static bool explain_public(const struct call *call, struct findings *out)
{
    hid_t space = argument_value(call, 0);

    switch (call->called->function) {
    case CALLED_H5Screate_simple:
        explain_extent(call, 0, out);
        break;
    case CALLED_H5Sset_extent_simple:
        explain_extent(call, 1, out);
        break;
    case CALLED_H5Scombine_hyperslab:
        explain_hyperslab(call, space, out);
        break;
    case CALLED_H5Sselect_hyperslab:
        explain_hyperslab(call, space, out);
        spoil(out, space);
        break;
    case CALLED_H5Sselect_elements:
        explain_points(call, space, out);
        spoil(out, space);
        break;
    case CALLED_H5Sget_regular_hyperslab:
    case CALLED_H5Sget_select_hyper_blocklist:
    case CALLED_H5Sget_select_hyper_nblocks:
    case CALLED_H5Sis_regular_hyperslab:
        explain_query(call, space, H5S_SEL_HYPERSLABS, out);
        break;
    case CALLED_H5Sget_select_elem_npoints:
    case CALLED_H5Sget_select_elem_pointlist:
        explain_query(call, space, H5S_SEL_POINTS, out);
        break;
    case CALLED_H5Sget_select_bounds:
        if (h5()->Sget_select_npoints(space) == 0)
            argument_fault(out, "wrong-selection", call, "an empty selection has no bounds");
        break;
    default:
        break;
    }
    return out->first != NULL;
}

const struct checker space_arguments_checker = {.explain_public = explain_public};
