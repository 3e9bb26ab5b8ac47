/* virtual-source-missing: part of a virtual dataset was read as fill values, since its source is
 * gone.
 *
 * HDF5 treats a source that it cannot find as empty, and the read succeeds. The finding says which
 * of the elements read are affected, and where the file was sought. Unlimited mappings are meant to
 * have gaps, and raise nothing. A dataset that is missing from a source file that exists is noticed
 * when the virtual dataset's file is open read-only, or is that file itself. Under a driver that
 * spreads a file over several, such as split or family, other source files are not looked for.
 *
 * Wrong:
 *     mv all.h5 results/    # part-0.h5 and part-1.h5 stay behind
 * Right:
 *     mv all.h5 part-0.h5 part-1.h5 results/
 */
#include "checks/contents/virtual_source_missing.h"

#include "hdf5/datatype.h"
#include "hdf5/digest.h"
#include "hdf5/file_search.h"
#include "hdf5/selection.h"
#include "runtime/call_findings.h"
#include "runtime/look_around.h"

#include <limits.h>
#include <unistd.h>

extern const struct checker virtual_source_missing_checker;

enum {
    SOURCES_SHOWN = 4
};

/* For each mapping: whether it needs no further look, and then its bounds. */
struct sources {
    size_t count, width;
    uint64_t fill_type;   /* a hash of the memory type last read into */
    uint64_t fill_digest; /* of the fill value in that type */
    bool has_fill;
    extent_t numbers[];
};

struct look {
    const struct transfer *transfer;
    struct sources *known;
    hid_t dcpl, selection;
    struct finding *finding;
    struct findings *out;
    uint64_t elements, sources;
    uint64_t memory_type; /* its hash, once that is needed */
    bool is_fill;         /* all values so far of the mapping that is being looked at */
};

static hid_t creation_list(struct look *look)
{
    if (look->dcpl < 0)
        look->dcpl = dataset_creation_list(look->transfer->handle->object);
    return look->dcpl;
}

static struct sources *list_sources(struct look *look)
{
    size_t count = 0, ndims = look->transfer->stored.ndims, width = 1 + 2 * ndims;

    h5()->Pget_virtual_count(creation_list(look), &count);
    struct sources *sources = calloc(1, sizeof *sources + count * width * sizeof(extent_t));
    if (!sources)
        return NULL;
    *sources = (struct sources){count, width};
    for (size_t i = 0; i < count; i++) {
        extent_t *mapping = sources->numbers + i * width;
        hid_t region = h5()->Pget_virtual_vspace(look->dcpl, i);
        struct space space;
        mapping[0] = !space_read(&space, space_of_id(region)) || space.ndims != ndims ||
                     !space.count || space.count == EXTENT_UNLIMITED || !space_read_bounds(&space);
        if (!mapping[0]) {
            memcpy(mapping + 1, space.low, ndims * sizeof *mapping);
            memcpy(mapping + 1 + ndims, space.high, ndims * sizeof *mapping);
        }
        h5()->Sclose(region);
    }
    return sources;
}

static bool is_near(const struct space *read, const extent_t *low, const extent_t *high)
{
    for (unsigned i = 0; i < read->ndims; i++)
        if (read->high[i] < low[i] || read->low[i] > high[i])
            return false;
    return true;
}

/* Stored names write a percent sign twice. */
static char *unescaped(char *name)
{
    for (char *at = name; (at = strstr(at, "%%")); at++)
        memmove(at, at + 1, strlen(at));
    return name;
}

static bool file_exists(const struct transfer *transfer, const char *name, struct text *path)
{
    char prefix[PATH_MAX] = "";

    h5()->Pget_virtual_prefix(dataset_access_list(transfer->handle->object), prefix, sizeof prefix);
    return file_search(
        &(struct file_search){name, "HDF5_VDS_PREFIX", prefix, handle_file_path(transfer->handle)},
        path);
}

/* HDF5 already has the file open. Closing a second handle to it would flush it if it is writable.
 */
static bool lacks_dataset(const struct transfer *transfer, const char *path, const char *name)
{
    hid_t file =
        transfer->handle->file->writable ? H5I_INVALID_HID : h5()->Fopen(path, 0, H5P_DEFAULT);
    bool lacks = file >= 0 && strcmp(name, "/") != 0 && h5()->Lexists(file, name, H5P_DEFAULT) <= 0;

    if (file >= 0)
        h5()->Fclose(file);
    return lacks;
}

static bool lacks_own_dataset(const struct transfer *transfer, const char *name)
{
    struct link_facts link;
    struct text path = {0};

    text_format(&path, "/%s", name);
    link_look_up(&(struct target){transfer->handle->object, H5I_DATASET, text_string(&path)}, false,
                 &link);
    text_free(&path);
    return link.state == LINK_ABSENT || link.state == LINK_DANGLING;
}

/* Appends why the mapping's source cannot be read; nothing if it can. */
static void find_fault(struct look *look, size_t index, struct text *fault)
{
    char file[PATH_MAX] = "", dataset[PATH_MAX] = "";
    struct text path = {0};

    if (h5()->Pget_virtual_filename(creation_list(look), index, file, sizeof file) < 0 ||
        h5()->Pget_virtual_dsetname(look->dcpl, index, dataset, sizeof dataset) < 0)
        return;
    bool is_own = strcmp(unescaped(file), ".") == 0;
    /* Under some drivers a name is not a path, and this file's own then shows that. */
    if (!is_own && access(handle_file_path(look->transfer->handle), F_OK) != 0)
        return;
    if (!is_own && !file_exists(look->transfer, file, &path))
        text_format(fault, "%s cannot be found; it was sought as %s", file, text_string(&path));
    else if (is_own ? lacks_own_dataset(look->transfer, unescaped(dataset))
                    : lacks_dataset(look->transfer, text_string(&path), unescaped(dataset)))
        text_format(fault, "%s has no dataset %s", is_own ? "the file itself" : file, dataset);
    text_free(&path);
}

static bool run_is_fill(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    struct look *look = context;
    const struct transfer *transfer = look->transfer;
    const struct sources *sources = look->known;
    size_t size = type_size(transfer->memory_type);
    const char *first = (const char *)transfer->buffer + offset * size;

    (void)position;
    for (uint64_t i = 0; look->is_fill && i < count; i++)
        look->is_fill =
            (i && memcmp(first + i * size, first + (i - 1) * size, size) == 0) ||
            values_digest(transfer->memory_type, first + i * size, 1, NULL) == sources->fill_digest;
    return look->is_fill;
}

/* HDF5 may have a source open that can no longer be found, so the values read have the first word.
 * True unless they show that the mapping has a source. */
static bool gave_fill_values(struct look *look, hid_t region)
{
    const struct transfer *transfer = look->transfer;
    struct sources *sources = look->known;
    struct space part;

    /* h5py passes a new id with each read, and fetching a fill value copies every mapping. */
    if (!look->memory_type)
        look->memory_type = datatype_hash(transfer->memory_type);
    if (sources->fill_type != look->memory_type) {
        void *fill = dataset_fill_value(transfer->handle->object, transfer->memory_type);
        sources->fill_type = look->memory_type;
        sources->has_fill = fill != NULL;
        sources->fill_digest = values_digest(transfer->memory_type, fill, 1, NULL);
        free(fill);
    }
    if (!sources->has_fill)
        return true;
    hid_t memory = transfer->memory_is_file  ? space_copy(&transfer->file)
                   : transfer->memory.source ? space_copy(&transfer->memory)
                                             : h5()->Screate_simple(1, &transfer->file.count, NULL);
    hid_t projected = h5()->Sselect_project_intersection(look->selection, memory, region);
    look->is_fill = true;
    if (space_read(&part, space_of_id(projected)) && part.count)
        each_run(&part, run_is_fill, look);
    h5()->Sclose(projected);
    h5()->Sclose(memory);
    return look->is_fill;
}

static void note_fault(struct look *look, hid_t region, const char *fault)
{
    struct space lost;
    hid_t shared = h5()->Sselect_project_intersection(look->selection, look->selection, region);
    if (space_read(&lost, space_of_id(shared)) && lost.count &&
        h5()->Sget_select_bounds(shared, lost.low, lost.high) >= 0) {
        if (!look->sources)
            look->finding = transfer_finding(
                look->out, CHECK_VIRTUAL_SOURCE_MISSING, "source-missing", look->transfer,
                "returns fill values for part of @, whose source is missing");
        if (look->sources++ < SOURCES_SHOWN)
            finding_note(look->finding, "elements %s..%s are fill values: %s",
                         point_at(call_place(look->transfer->call), lost.ndims, lost.low).text,
                         point_at(call_place(look->transfer->call), lost.ndims, lost.high).text,
                         fault);
        look->elements += lost.count;
    }
    h5()->Sclose(shared);
}

ASIDE static void check_virtual_sources(const struct transfer *transfer, struct findings *out)
{
    struct look look = {transfer, NULL, H5I_INVALID_HID, H5I_INVALID_HID, .out = out};
    const struct space *read = &transfer->file;

    if (!read->bounded || read->ndims != transfer->stored.ndims || transfer->handle->file->uses_mpi)
        return;
    struct sources **kept = object_state(&virtual_source_missing_checker, transfer->handle);
    struct sources *sources = look.known = *kept = *kept ? *kept : list_sources(&look);
    for (size_t i = 0; sources && i < sources->count; i++) {
        extent_t *mapping = sources->numbers + i * sources->width;
        struct text fault = {0};
        if (mapping[0] || !is_near(read, mapping + 1, mapping + 1 + read->ndims))
            continue;
        hid_t region = h5()->Pget_virtual_vspace(creation_list(&look), i);
        if (look.selection < 0)
            look.selection = space_copy(read);
        if (gave_fill_values(&look, region))
            find_fault(&look, i, &fault);
        mapping[0] = !fault.length;
        if (fault.length)
            note_fault(&look, region, fault.data);
        h5()->Sclose(region);
        text_free(&fault);
    }
    finding_note(look.finding,
                 "in all, %" PRIu64 " of the %" PRIu64 " elements read, from %" PRIu64 " source%s",
                 look.elements, read->count, look.sources, plural(look.sources));
    note_dimension_order(look.finding, call_place(transfer->call));
    finding_fix(look.finding, FIX_PROVIDE_SOURCES);
    finding_number(look.finding, "elements", look.elements);
    finding_number(look.finding, "sources", look.sources);
    if (look.selection >= 0)
        h5()->Sclose(look.selection);
}

size_t virtual_sources_examine(struct handle *handle, volatile uint64_t *progress,
                               struct findings *out)
{
    struct look look = {&(struct transfer){.handle = handle}, .dcpl = H5I_INVALID_HID};
    const char *file = handle->file->file->name;
    size_t count = 0;

    h5()->Pget_virtual_count(creation_list(&look), &count);
    for (size_t i = 0; i < count; i++, ++*progress) {
        hid_t region = h5()->Pget_virtual_vspace(look.dcpl, i);
        struct text fault = {0};
        struct space space;
        if (space_read(&space, space_of_id(region)) && space.count &&
            space.count != EXTENT_UNLIMITED &&
            h5()->Sget_select_bounds(region, space.low, space.high) >= 0)
            find_fault(&look, i, &fault);
        if (fault.length && !look.sources)
            look.finding =
                finding_add(out, CHECK_VIRTUAL_SOURCE_MISSING, "source-missing",
                            "part of %s in %s reads as fill values, since its source is missing",
                            handle_name(handle), file);
        if (fault.length && look.sources++ < SOURCES_SHOWN)
            finding_note(look.finding, "elements %s..%s are fill values: %s",
                         words_point(space.ndims, space.low).text,
                         words_point(space.ndims, space.high).text, fault.data);
        h5()->Sclose(region);
        text_free(&fault);
    }
    finding_note(look.finding, "missing sources: %" PRIu64 " of %zu", look.sources, count);
    finding_about(look.finding, file, handle_name(handle));
    finding_fix(look.finding, FIX_PROVIDE_SOURCES);
    finding_number(look.finding, "sources", look.sources);
    return count;
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    if (transfer->direction == DIRECTION_READ && check_is_on(CHECK_VIRTUAL_SOURCE_MISSING))
        check_virtual_sources(transfer, out);
}

static void release(void *state)
{
    free(*(struct sources **)state);
}

const struct checker virtual_source_missing_checker = {.transfers = TRANSFER_VIRTUAL,
                                                       .object_state = sizeof(void *),
                                                       .after_transfer = after_transfer,
                                                       .release = release};
