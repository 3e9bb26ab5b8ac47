#include "hooks/inspect/datasets.h"

#include "checks/contents/virtual_source_missing.h"
#include "checks/performance/patterns.h"
#include "runtime/envelope.h"
#include "runtime/session.h"

enum {
    SLAB_BYTES = 8 << 20,
    SLAB_VARIABLE_VALUES = 256, /* whose size is not known before they are read */
    LOSSES_EXPLAINED = 16,      /* an explanation may search the whole index of chunks */
    LOSSES_IN_A_ROW = 100000,   /* after these, the shape itself is in doubt */
    CRASHES_IN_A_DATASET = 3,
    DENSE = 4, /* with one chunk in so many stored, all places are tried */
    MOST_PLACES_TRIED = 1 << 22,
    SLOWEST_BYTES = 4 << 20, /* in a second */
    MAPPING_BYTES = 1024     /* what a virtual dataset's mapping may take in the file */
};

struct box {
    extent_t start[MAX_DIMS], count[MAX_DIMS];
};

struct reading {
    hid_t id, type, space;
    H5D_layout_t layout;
    unsigned ndims;
    struct box whole;
    extent_t chunk[MAX_DIMS];
    size_t element_size;
    uint64_t slab;   /* the most elements that one call reads */
    uint64_t chunks; /* that are stored */
    uint64_t pieces, losses_in_a_row;
    struct walk_place resumed;
    bool is_variable, is_filtered, is_external, has_index;
    unsigned growing; /* the one unlimited dimension of an extensible array, or 0 */
    uint64_t chunks_found;
    const char *cut; /* why the rest was not read, or NULL */
    void *buffer;
};

/* Visits the tiles that cover a box, in storage order, until a visit returns false. */
static bool each_tile(struct reading *reading, const struct box *box, const extent_t *tile,
                      bool (*visit)(struct reading *, const struct box *))
{
    struct box part = *box;

    for (;;) {
        unsigned i;
        for (i = 0; i < reading->ndims; i++)
            part.count[i] = smaller(tile[i], box->start[i] + box->count[i] - part.start[i]);
        if (!visit(reading, &part))
            return false;
        for (;
             i && (part.start[i - 1] += part.count[i - 1]) == box->start[i - 1] + box->count[i - 1];
             i--)
            part.start[i - 1] = box->start[i - 1];
        if (!i)
            return true;
    }
}

static bool each_slab(struct reading *reading, const struct box *box,
                      bool (*visit)(struct reading *, const struct box *))
{
    extent_t slab[MAX_DIMS] = {0};
    uint64_t room = reading->slab;

    for (unsigned i = reading->ndims; i-- > 0; room /= slab[i])
        slab[i] = larger(smaller(box->count[i], room), 1);
    return each_tile(reading, box, slab, visit);
}

static bool read_slab(struct reading *reading, const struct box *box)
{
    uint64_t count = shape_elements(reading->ndims, box->count);
    hid_t memory = binding.Screate_simple((int)reading->ndims, box->count, NULL);
    /* With h5san's lock held, the connector only forwards. */
    bool is_quiet = walk.shared->losses.pieces >= LOSSES_EXPLAINED && session_enter();

    walk.shared->ticks++;
    if (reading->ndims)
        binding.Sselect_hyperslab(reading->space, H5S_SELECT_SET, box->start, NULL, box->count,
                                  NULL);
    if (reading->is_variable)
        memset(reading->buffer, 0, count * reading->element_size);
    bool is_read = more.Dread(reading->id, reading->type, memory, reading->space, H5P_DEFAULT,
                              reading->buffer) >= 0;
    if (is_quiet)
        session_leave();
    if (is_read && reading->is_variable)
        values_release(reading->type, memory, reading->buffer, count);
    binding.Sclose(memory);
    return is_read;
}

static struct piece_bounds bounds_of(const struct reading *reading, const struct box *box)
{
    struct piece_bounds bounds = {0};

    for (unsigned i = 0; i < reading->ndims; i++) {
        bounds.low[i] = box->start[i];
        bounds.high[i] = box->start[i] + box->count[i] - 1;
    }
    return bounds;
}

/* Widens `box` if `next` lies behind it, and the two make a box. */
static bool join(struct piece_bounds *box, const struct piece_bounds *next, unsigned ndims)
{
    unsigned differing = 0, last = 0;

    for (unsigned i = 0; i < ndims; i++) {
        if (box->low[i] != next->low[i] || box->high[i] != next->high[i]) {
            differing++;
            last = i;
        }
    }
    if (differing != 1 || box->high[last] + 1 != next->low[last])
        return false;
    box->high[last] = next->high[last];
    return true;
}

static void add_loss(const struct reading *reading, const struct box *box)
{
    struct losses *losses = &walk.shared->losses;
    struct piece_bounds lost = bounds_of(reading, box);

    losses->pieces++;
    losses->elements += shape_elements(reading->ndims, box->count);
    while (losses->count && join(&losses->boxes[losses->count - 1], &lost, reading->ndims))
        lost = losses->boxes[--losses->count];
    if (losses->count < LOST_BOXES)
        losses->boxes[losses->count++] = lost;
    else
        losses->unlisted++;
}

/* A piece is a chunk, or a slab of any other layout. It is read or lost as a whole. */
static bool read_piece(struct reading *reading, const struct box *box)
{
    struct inspection *shared = walk.shared;

    shared->ticks++;
    if (++reading->pieces <= reading->resumed.piece) {
        if (reading->pieces == reading->resumed.piece)
            add_loss(reading, box);
        return reading->pieces < reading->resumed.piece || !reading->cut;
    }
    shared->piece = bounds_of(reading, box);
    shared->place.piece = reading->pieces;
    walk.failures = connector_failures;
    if (each_slab(reading, box, read_slab)) {
        shared->tally.bytes += shape_elements(reading->ndims, box->count) * reading->element_size;
        reading->losses_in_a_row = 0;
        return true;
    }
    if (shared->losses.pieces < LOSSES_EXPLAINED)
        step_failed();
    if (walk.lacks_filter)
        reading->cut = "it needs a filter that is missing";
    else
        add_loss(reading, box);
    if (++reading->losses_in_a_row == LOSSES_IN_A_ROW)
        reading->cut = "too many reads failed in a row";
    return !reading->cut;
}

static int read_chunk(const hsize_t *offset, unsigned mask, haddr_t address, hsize_t size,
                      void *context)
{
    struct reading *reading = context;
    struct box box;

    (void)mask, (void)address, (void)size;
    for (unsigned i = 0; i < reading->ndims; i++) {
        if (offset[i] >= reading->whole.count[i])
            return H5_ITER_CONT;
        box.start[i] = offset[i];
        box.count[i] = smaller(reading->chunk[i], reading->whole.count[i] - offset[i]);
    }
    return read_piece(reading, &box) ? H5_ITER_CONT : H5_ITER_STOP;
}

static int count_chunk(const hsize_t *offset, unsigned mask, haddr_t address, hsize_t size,
                       void *context)
{
    (void)offset, (void)mask, (void)address;
    ((struct reading *)context)->chunks++;
    walk.used += size;
    walk.shared->ticks++;
    return H5_ITER_CONT;
}

static bool read_if_stored(struct reading *reading, const struct box *box)
{
    hsize_t size = 0;

    walk.shared->ticks++;
    session_enter();
    more.Dget_chunk_storage_size(reading->id, box->start, &size);
    session_leave();
    return !size || (read_piece(reading, box) && ++reading->chunks_found < reading->chunks);
}

static bool search_slice(struct reading *reading, const struct box *slice)
{
    return each_tile(reading, slice, reading->chunk, read_if_stored);
}

/* HDF5 may list an extensible array's chunks at wrong places unless it grows in the first
 * dimension. So they are sought in the array's own order, until all are found. */
static void search_chunks(struct reading *reading)
{
    struct box slice = reading->whole;

    slice.count[reading->growing] = reading->chunk[reading->growing];
    each_tile(reading, &reading->whole, slice.count, search_slice);
}

/* Without a sound index, every place is tried: some of its nodes may still lead to their chunks. */
static void read_chunks(struct reading *reading)
{
    uint64_t places = 1, elements = shape_elements(reading->ndims, reading->chunk);

    for (unsigned i = 0; i < reading->ndims; i++)
        places = saturating_product(places, (reading->whole.count[i] - 1) / reading->chunk[i] + 1);
    walk.shared->allowance = saturating_product(elements, reading->element_size) / SLOWEST_BYTES;
    bool is_sparse = reading->has_index && reading->chunks < places / DENSE;
    if (is_sparse && reading->growing) {
        search_chunks(reading);
    } else if (is_sparse) {
        if (more.Dchunk_iter(reading->id, H5P_DEFAULT, read_chunk, reading) < 0)
            step_failed();
    } else if (reading->has_index || places <= MOST_PLACES_TRIED) {
        each_tile(reading, &reading->whole, reading->chunk, read_piece);
    } else {
        reading->cut = "its chunks cannot be listed";
    }
}

static void record_losses(const struct reading *reading)
{
    const struct losses *losses = &walk.shared->losses;
    struct text where = {0};

    for (size_t i = 0; i < losses->count && reading->ndims; i++) {
        text_separate(&where, ", ");
        text_format(&where, "%s..%s", words_point(reading->ndims, losses->boxes[i].low).text,
                    words_point(reading->ndims, losses->boxes[i].high).text);
    }
    if (losses->unlisted)
        text_format(&where, " and %" PRIu64 " more piece%s", losses->unlisted,
                    plural(losses->unlisted));
    session_enter();
    struct text *line = record_line("loss");
    line_string(line, "file", walk.file);
    line_string(line, "object", text_string(&walk.path));
    line_number(line, "elements", shape_elements(reading->ndims, reading->whole.count));
    line_number(line, "lost", losses->elements);
    line_string(line, "where", where.data);
    line_string(line, "cut", reading->cut);
    record_commit_urgent(0);
    record_sync();
    session_leave();
    text_free(&where);
}

static struct handle *handle_of_dataset(const struct reading *reading)
{
    return handle_of(binding.VLobject(reading->id), H5I_DATASET);
}

static void read_values(struct reading *reading)
{
    struct inspection *shared = walk.shared;
    size_t crashes = 0;

    for (size_t i = 0; i < shared->crashes; i++)
        crashes += shared->fatal[i].step == shared->place.step;
    if (crashes)
        reading->resumed = last_fatal_place();
    else
        shared->losses = (struct losses){0};
    if (crashes >= CRASHES_IN_A_DATASET)
        reading->cut = "HDF5 keeps crashing or standing still on it";
    walk.is_repeating = walk.lacks_filter = false;
    shared->ndims = reading->ndims;
    reading->slab = larger(SLAB_BYTES / reading->element_size, 1);
    if (reading->is_variable)
        reading->slab = smaller(reading->slab, SLAB_VARIABLE_VALUES);
    reading->slab = smaller(reading->slab, shape_elements(reading->ndims, reading->whole.count));
    shared->allowance = reading->slab * reading->element_size / SLOWEST_BYTES;
    reading->buffer = malloc(reading->slab * reading->element_size);
    if (!reading->buffer) {
        step_failed();
        reading->cut = "one element does not fit in memory";
    } else if (reading->layout == H5D_CHUNKED) {
        read_chunks(reading);
    } else {
        each_slab(reading, &reading->whole, read_piece);
    }
    shared->place.piece = 0;
    free(reading->buffer);
    if (shared->losses.pieces || reading->cut) {
        record_losses(reading);
        return;
    }
    shared->tally.datasets++;
    if (reading->has_index && !reading->is_filtered) {
        session_enter();
        patterns_note_stored_chunks(handle_of_dataset(reading), reading->whole.count,
                                    reading->ndims, reading->chunks);
        session_leave();
    }
}

/* netCDF's dimensions, and scalars that only carry attributes, are never meant to be written. */
static void report_unwritten(const struct reading *reading)
{
    struct findings found = {0};

    if (!reading->ndims || more.Aexists(reading->id, "CLASS") > 0)
        return;
    session_enter();
    struct finding *finding =
        finding_add(&found, CHECK_UNWRITTEN_READ, "never-written", "%s in %s was never written",
                    text_string(&walk.path), walk.file);
    finding_note(finding, "its shape is %s, but the file holds none of its values",
                 words_shape(reading->ndims, reading->whole.count).text);
    finding_numbers(finding, "shape", reading->whole.count, reading->ndims);
    finding_about(finding, walk.file, text_string(&walk.path));
    finding_rate(finding, SEVERITY_ADVICE);
    findings_publish(&found);
}

static void check_sources(const struct reading *reading)
{
    struct findings found = {0};

    session_enter();
    walk.used += MAPPING_BYTES *
                 virtual_sources_examine(handle_of_dataset(reading), &walk.shared->ticks, &found);
    tally_add(found.first ? &walk.shared->tally.faults : &walk.shared->tally.datasets, 1);
    findings_publish(&found);
}

static bool describe(struct reading *reading)
{
    extent_t limits[MAX_DIMS];
    hid_t creation = more.Dget_create_plist(reading->id);

    if (creation < 0)
        return false;
    reading->layout = binding.Pget_layout(creation);
    reading->is_filtered = binding.Pget_nfilters(creation) > 0;
    reading->is_external = more.Pget_external_count(creation) > 0;
    int sides =
        reading->layout == H5D_CHUNKED ? binding.Pget_chunk(creation, MAX_DIMS, reading->chunk) : 0;
    binding.Pclose(creation);
    if (reading->layout == H5D_VIRTUAL)
        return true;
    reading->type = more.Dget_type(reading->id);
    reading->space = more.Dget_space(reading->id);
    int ndims = binding.Sget_simple_extent_dims(reading->space, reading->whole.count, limits);
    reading->ndims = ndims < 0 ? 0 : (unsigned)ndims;
    reading->element_size = binding.Tget_size(reading->type);
    if (ndims < 0 || !reading->element_size)
        return false;
    reading->is_variable = values_are_variable(reading->type);
    if (reading->layout != H5D_CHUNKED)
        return true;
    H5D_chunk_index_t index;
    if (more.Dget_chunk_index_type(reading->id, &index) >= 0 && index == H5D_CHUNK_IDX_EARRAY)
        for (unsigned i = 0; i < reading->ndims; i++)
            reading->growing = limits[i] == H5S_UNLIMITED ? i : reading->growing;
    return sides == ndims && shape_elements(reading->ndims, reading->chunk);
}

static bool has_storage(struct reading *reading)
{
    if (reading->layout != H5D_CHUNKED) {
        uint64_t size = reading->is_external ? 0 : more.Dget_storage_size(reading->id);
        walk.used += size;
        return size || reading->is_external;
    }
    if (step_begin("listing the chunks of")) {
        reading->has_index = more.Dchunk_iter(reading->id, H5P_DEFAULT, count_chunk, reading) >= 0;
        if (!reading->has_index)
            step_failed();
    }
    return reading->chunks || !reading->has_index;
}

static void examine(struct reading *reading)
{
    if (reading->layout == H5D_VIRTUAL) {
        if (step_begin("seeking the sources of"))
            check_sources(reading);
    } else if (binding.Sget_select_npoints(reading->space) == 0 ||
               !shape_elements(reading->ndims, reading->whole.count)) {
        tally_add(&walk.shared->tally.datasets, 1);
    } else if (!has_storage(reading)) {
        tally_add(&walk.shared->tally.datasets, 1);
        report_unwritten(reading);
    } else if (step_begin("reading") && walk.shared->place.step >= last_fatal_place().step) {
        read_values(reading);
    }
}

uint64_t inspect_dataset(hid_t id)
{
    struct reading reading = {id, H5I_INVALID_HID, H5I_INVALID_HID};

    if (!step_begin("describing"))
        return 0;
    if (describe(&reading))
        examine(&reading);
    else
        step_failed();
    binding.Sclose(reading.space);
    binding.Tclose(reading.type);
    return reading.chunks;
}
