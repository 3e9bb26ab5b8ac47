/* The steps that read and write datasets. Public calls on the dataset itself tell whether a
 * transfer would land outside it, and whether values would be lost. */
#include "sequence.h"

enum {
    MOST_ELEMENTS = 9 * 9 * 9
};

enum selection {
    ALL_CONSTANT,
    ALL,
    NONE,
    POINT,
    BOX,
    MORE_ROWS,
    WIDER_ROWS,
    LARGER,
    POINT_PAST
};

static const char *const selection_names[] = {
    [ALL_CONSTANT] = "H5S_ALL",
    [ALL] = "all",
    [NONE] = "none",
    [POINT] = "a point",
    [BOX] = "a box",
    [MORE_ROWS] = "a box that fits, in a dataspace with more rows",
    [WIDER_ROWS] = "the dataset's end, in a dataspace with wider rows",
    [LARGER] = "the end of a larger dataspace",
    [POINT_PAST] = "a point just past the end",
};

struct dataset {
    const struct slot *slot;
    const struct type *type;
    H5D_layout_t layout;
    bool checksummed;
    int ndims;
    hsize_t shape[MAX_NDIMS], chunk[MAX_NDIMS];
};

struct transfer {
    struct dataset dataset;
    const struct type *type;
    hid_t memory, file;
    size_t count;
    bool passes_all, overruns, may_trap;
    enum expectation loss;
    char description[120];
    _Alignas(char *) char buffer[MOST_ELEMENTS * LARGEST_ELEMENT];
};

static bool examine(struct dataset *dataset, const struct slot *slot)
{
    hid_t space = slot ? CALL(H5Dget_space(slot->id), "%s", slot->name) : H5I_INVALID_HID;

    if (space < 0)
        return false;
    *dataset = (struct dataset){.slot = slot, .type = type_of(H5Dget_type(slot->id))};
    dataset->ndims = H5Sget_simple_extent_dims(space, dataset->shape, NULL);
    printf("\tdata=%dx%dx%d", (int)dataset->shape[0], (int)dataset->shape[1],
           (int)dataset->shape[2]);
    CLOSE(space);
    hid_t dcpl = CALL(H5Dget_create_plist(slot->id), "%s", slot->name);
    if (dcpl < 0)
        return false;
    dataset->layout = H5Pget_layout(dcpl);
    dataset->checksummed = H5Pget_nfilters(dcpl) > 1;
    if (dataset->layout == H5D_CHUNKED)
        H5Pget_chunk(dcpl, MAX_NDIMS, dataset->chunk);
    CLOSE(dcpl);
    return true;
}

static bool is_empty(const struct dataset *dataset)
{
    for (int i = 0; i < dataset->ndims; i++)
        if (dataset->shape[i] == 0)
            return true;
    return false;
}

/* A box inside `shape`, which holds its last element if `to_the_end`. */
static void select_box(hid_t space, int ndims, const hsize_t *shape, bool to_the_end)
{
    hsize_t start[MAX_NDIMS], stride[MAX_NDIMS], count[MAX_NDIMS];

    for (int i = 0; i < ndims; i++) {
        hsize_t last = to_the_end ? shape[i] - 1 : below(shape[i]);
        stride[i] = 1 + ONE_IN(4);
        count[i] = 1 + below(last / stride[i] + 1);
        start[i] = last - (count[i] - 1) * stride[i];
    }
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start, stride, count, NULL);
}

static enum selection choose_selection(const struct dataset *dataset)
{
    enum selection selection = ONE_IN(3) ? ALL_CONSTANT : below(LENGTH(selection_names));

    if (dataset->ndims == 0 || is_empty(dataset))
        return ALL_CONSTANT;
    if (selection == WIDER_ROWS && (dataset->ndims == 1 || dataset->shape[0] == 1))
        return BOX;
    return selection;
}

static hid_t create_file_space(const struct dataset *dataset, enum selection selection)
{
    int ndims = dataset->ndims;
    hsize_t shape[MAX_NDIMS], point[MAX_NDIMS] = {0};

    memcpy(shape, dataset->shape, sizeof shape);
    if (selection == MORE_ROWS || selection == WIDER_ROWS || selection == LARGER) {
        int longer = selection == LARGER      ? (int)below(ndims)
                     : selection == MORE_ROWS ? 0
                                              : ndims - 1;
        shape[longer] += 1 + below(3);
    }
    hid_t space = H5Screate_simple(ndims, shape, NULL);
    if (selection == NONE) {
        H5Sselect_none(space);
    } else if (selection == POINT || selection == POINT_PAST) {
        for (int i = 0; i < ndims; i++)
            point[i] = i == 0 && selection == POINT_PAST ? shape[0] : below(shape[i]);
        H5Sselect_elements(space, H5S_SELECT_SET, 1, point);
    } else if (selection != ALL_CONSTANT && selection != ALL) {
        select_box(space, ndims, selection == LARGER ? shape : dataset->shape,
                   selection == LARGER || selection == WIDER_ROWS);
    }
    return space;
}

/* With `may_fail`, the memory type and the number of elements are sometimes wrong. */
static void prepare(struct transfer *transfer, bool writing, bool may_fail)
{
    const struct dataset *dataset = &transfer->dataset;
    enum selection selection = choose_selection(dataset);
    bool is_virtual = dataset->layout == H5D_VIRTUAL;
    enum values values = SMALL;

    transfer->file = create_file_space(dataset, selection);
    transfer->passes_all = selection == ALL_CONSTANT;
    /* Only chunks are found by coordinates; elsewhere the passed shape makes the offsets. */
    transfer->overruns = selection == LARGER || selection == POINT_PAST ||
                         (selection == WIDER_ROWS && dataset->layout != H5D_CHUNKED);
    may_fail &= !transfer->overruns;
    transfer->type = may_fail && ONE_IN(12) ? any_type() : type_like(dataset->type);
    transfer->count = (size_t)H5Sget_select_npoints(transfer->file) + (may_fail && ONE_IN(20));
    transfer->memory = H5Screate_simple(1, SIZES(transfer->count), NULL);
    memset(transfer->buffer, 0, sizeof transfer->buffer);
    if (writing) {
        values = make_values(transfer->type, transfer->buffer, transfer->count);
        transfer->loss = loss_in_write(transfer->type, dataset->type, values);
        transfer->may_trap = values == NANS && compares_floats(transfer->type, dataset->type);
    } else {
        transfer->loss = loss_in_read(transfer->type, dataset->type);
        transfer->may_trap = compares_floats(dataset->type, transfer->type);
    }
    /* Its source has a type of its own. */
    if (is_virtual && (!writing || values != SMALL)) {
        transfer->loss = MAYBE;
        transfer->may_trap = true;
    }
    if (transfer->count == 0)
        transfer->loss = NEVER;
    snprintf(transfer->description, sizeof transfer->description, "%s, %zu %s, values %d, %s",
             dataset->slot->name, transfer->count, transfer->type->name, values,
             selection_names[selection]);
}

static void finish(struct transfer *transfer, bool has_read, hid_t dxpl)
{
    if (has_read)
        trace_values(transfer->type, transfer->buffer, transfer->count);
    if (has_read && transfer->type->kind == VARIABLE_STRING)
        CALL(H5Treclaim(transfer->type->id, transfer->memory, dxpl, transfer->buffer), "%s",
             transfer->dataset.slot->name);
    CLOSE(transfer->memory, transfer->file);
}

static herr_t transfer_one(struct transfer *one, bool writing, hid_t dxpl)
{
    hid_t id = one->dataset.slot->id, file = one->passes_all ? H5S_ALL : one->file;

    return writing ? H5Dwrite(id, one->type->id, one->memory, file, dxpl, one->buffer)
                   : H5Dread(id, one->type->id, one->memory, file, dxpl, one->buffer);
}

static herr_t transfer_two(struct transfer *two, bool writing, hid_t dxpl)
{
    hid_t ids[] = {two[0].dataset.slot->id, two[1].dataset.slot->id};
    hid_t types[] = {two[0].type->id, two[1].type->id};
    hid_t memory[] = {two[0].memory, two[1].memory}, file[] = {two[0].file, two[1].file};
    void *buffers[] = {two[0].buffer, two[1].buffer};

    return writing ? H5Dwrite_multi(2, ids, types, memory, file, dxpl, (const void **)buffers)
                   : H5Dread_multi(2, ids, types, memory, file, dxpl, buffers);
}

static void carry_out(struct transfer *transfers, size_t count, bool writing)
{
    static const char *const names[2][2] = {{"H5Dread", "H5Dread_multi"},
                                            {"H5Dwrite", "H5Dwrite_multi"}};
    herr_t (*call)(struct transfer *, bool, hid_t) = count == 1 ? transfer_one : transfer_two;
    hid_t dxpl = ONE_IN(2) ? own_allocator() : H5P_DEFAULT;
    bool was_trapping = trapping, overruns = false;
    enum expectation loss = NEVER;
    herr_t status = -1;

    for (size_t i = 0; i < count; i++) {
        prepare(&transfers[i], writing, count == 1);
        overruns |= transfers[i].overruns;
        trapping &= !transfers[i].may_trap;
        loss = transfers[i].loss > loss ? transfers[i].loss : loss;
    }
    call_begin(names[writing][count - 1], "%s%s%s%s", transfers[0].description,
               count == 2 ? "; " : "", count == 2 ? transfers[1].description : "",
               dxpl == H5P_DEFAULT ? "" : ", own allocator");
    if (overruns) {
        overrun_end(under_h5san ? call(transfers, writing, dxpl) : -1);
    } else {
        status = (herr_t)call_end(call(transfers, writing, dxpl));
        expect_loss(loss);
    }
    trapping = was_trapping;
    for (size_t i = 0; i < count; i++)
        finish(&transfers[i], !writing && (overruns || status >= 0), dxpl);
}

void step_transfer(void)
{
    struct transfer transfer;

    if (examine(&transfer.dataset, any_dataset()))
        carry_out(&transfer, 1, !ONE_IN(3));
}

static bool is_writable(hid_t dataset)
{
    hid_t file = H5Iget_file_id(dataset);
    unsigned intent = 0;

    H5Fget_intent(file, &intent);
    CLOSE(file);
    return intent & H5F_ACC_RDWR;
}

/* HDF5's clean-up after a failed _multi call reads uninitialised memory, so these are all valid. */
void step_transfer_multi(void)
{
    struct transfer two[2];
    H5O_info2_t info[2];
    bool writing = ONE_IN(2);

    for (int i = 0; i < 2; i++) {
        struct dataset *dataset = &two[i].dataset;
        if (!examine(dataset, any_dataset()) || dataset->layout == H5D_VIRTUAL ||
            H5Oget_info3(dataset->slot->id, &info[i], H5O_INFO_BASIC) < 0)
            return;
        writing &= is_writable(dataset->slot->id);
    }
    if (info[0].fileno == info[1].fileno &&
        memcmp(&info[0].token, &info[1].token, sizeof info[0].token) != 0)
        carry_out(two, 2, writing);
}

void step_direct_chunk(void)
{
    struct dataset dataset;
    hsize_t offset[MAX_NDIMS] = {0};
    char buffer[MOST_ELEMENTS * LARGEST_ELEMENT] = {0};
    const uint32_t no_filters = UINT32_MAX;
    size_t count = 1;

    if (!examine(&dataset, any_dataset()) || dataset.layout != H5D_CHUNKED || is_empty(&dataset) ||
        dataset.type->kind == VARIABLE_STRING)
        return;
    for (int i = 0; i < dataset.ndims; i++) {
        offset[i] = below(dataset.shape[i]) / dataset.chunk[i] * dataset.chunk[i];
        count *= dataset.chunk[i];
    }
    hid_t id = dataset.slot->id;
    size_t size = count * dataset.type->size;
    if (ONE_IN(3)) {
        CALL(read_chunk(id, offset, buffer, sizeof buffer), "%s", dataset.slot->name);
        trace_bytes(buffer, size);
        return;
    }
    make_values(dataset.type, buffer, count);
    /* HDF5 can forget that a chunk was written without its checksum, and then crashes on it. */
    if (!dataset.checksummed && !ONE_IN(3)) {
        CALL(H5Dwrite_chunk(id, H5P_DEFAULT, no_filters, offset, size, buffer), "%s",
             dataset.slot->name);
        return;
    }
    while (offset[0] < dataset.shape[0])
        offset[0] += dataset.chunk[0];
    OVERRUN(H5Dwrite_chunk(id, H5P_DEFAULT, no_filters, offset, size, buffer), "%s, past the end",
            dataset.slot->name);
}
