#include "report/ledger_lines.h"

#include "report/calls.h"
#include "report/check.h"

static const char *string_or(struct report *report, const struct fields *fields, const char *key,
                             const char *otherwise)
{
    const char *value = field_string(fields, key);

    return value ? report_string(report, value) : otherwise;
}

static const struct dataset_form *form_from(struct report *report, const struct dataset_keys *keys,
                                            const struct fields *fields)
{
    bool has_shape = field_string(fields, "shape");
    const char *filters = string_or(report, fields, "filters", NULL);
    extent_t shapes[3 * MAX_DIMS];
    size_t ndims = field_numbers(fields, has_shape ? "shape" : "dimensions", shapes, MAX_DIMS);

    field_numbers(fields, has_shape ? "shape" : "limits", shapes + ndims, ndims);
    bool has_chunk = field_numbers(fields, "chunk", shapes + 2 * ndims, ndims);
    bool is_null = field_number(fields, "null");
    size_t size = (2 + has_chunk) * ndims * sizeof *shapes;
    const uint64_t facts[] = {(uintptr_t)keys->type, (uintptr_t)keys->layout, (uintptr_t)filters,
                              keys->element_size, 2 * ndims + is_null};
    uint64_t key = hash_bytes(hash_bytes(0, facts, sizeof facts), shapes, size);
    struct dataset_form *form = pool_find(&report->forms, key);
    if (form)
        return form;
    form = must(pool_add(&report->forms, key, sizeof *form + size));
    extent_t *kept = memcpy(form + 1, shapes, size);
    *form = (struct dataset_form){key,
                                  keys->type,
                                  keys->layout,
                                  filters,
                                  keys->element_size,
                                  (unsigned)ndims,
                                  is_null,
                                  kept,
                                  kept + ndims,
                                  has_chunk ? kept + 2 * ndims : NULL};
    return form;
}

static struct report_dataset *dataset_named(struct report *report, const char *file,
                                            const char *name)
{
    uint64_t key = hash_string(hash_string(0, file), name);
    struct report_dataset *dataset = pool_find(&report->dataset_pool, key);
    size_t size = strlen(name) + 1;

    if (dataset)
        return dataset;
    dataset =
        must(pool_add(&report->dataset_pool, key, offsetof(struct report_dataset, name) + size));
    dataset->file = file ? file : "?";
    memcpy(dataset->name, name, size);
    *(report->datasets ? &report->last_dataset->next : &report->datasets) = dataset;
    return report->last_dataset = dataset;
}

bool merge_next(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;
    struct dataset_keys *keys = &reader->latest_dataset;

    keys->id = field_number(fields, "id");
    keys->type = string_or(report, fields, "type", keys->type);
    keys->layout = string_or(report, fields, "layout", keys->layout);
    if (field_string(fields, "file"))
        keys->file = field_number(fields, "file");
    if (field_string(fields, "element"))
        keys->element_size = field_number(fields, "element");

    const struct definition *file = reader_defined(reader, keys->file);
    char *name = reader_with_names(reader, file->spelling, field_string(fields, "name"));
    if (!name)
        return false;
    if (filter_admits(&report->filter, file->file, name) &&
        filter_admits_rank(&report->filter, reader->process->rank)) {
        struct report_dataset *dataset = dataset_named(report, file->file, name);
        dataset->form = form_from(report, keys, fields);
        dataset->is_shared |= field_number(fields, "shared") != 0;
        reader_define_dataset(reader, keys->id, dataset);
    }
    free(name);
    return true;
}

bool merge_dataset(struct reader *reader, const struct fields *fields)
{
    reader->latest_dataset = (struct dataset_keys){0};
    return merge_next(reader, fields);
}

static struct io_mode mode_from(const struct fields *fields)
{
    struct io_mode mode = IO_MODE_UNKNOWN;
    uint64_t values[3];

    if (field_numbers(fields, "mode", values, LENGTH(values)))
        mode = (struct io_mode){(int32_t)values[0], (uint32_t)values[1], (uint32_t)values[2],
                                MODE_UNKNOWN};
    if (field_numbers(fields, "no_selection_io", values, 1))
        mode.selection_cause = (int32_t)(values[0] & INT32_MAX);
    return mode;
}

/* Changes only what the line has a key for. False if something is still missing. */
static bool read_way(struct report *report, struct row_way *way, const struct fields *fields)
{
    const char *path = field_string(fields, "path");

    if (field_string(fields, "site"))
        way->site = field_number(fields, "site");
    if (field_string(fields, "selection"))
        way->selection =
            field_choice(fields, "selection", selection_kind_names, SELECTION_KIND_COUNT);
    if (field_string(fields, "direction")) {
        way->direction = field_choice(fields, "direction", direction_names, DIRECTION_COUNT);
        way->has_direction = true;
    }
    if (path) {
        way->path = field_choice(fields, "path", path_names, PATH_COUNT);
        way->path_name =
            way->path < PATH_COUNT ? path_names[way->path] : report_unknown_name(report, path);
    }
    return way->has_direction && way->path_name;
}

static struct report_row *row_for(struct report *report, struct report_dataset *dataset,
                                  struct location *location, const struct row_way *way,
                                  const struct io_mode *mode)
{
    uint64_t key = hash_mix(hash_mix(dataset->key, stack_hash(location)),
                            hash_string(way->direction, way->path_name));

    key = hash_bytes(key, mode, sizeof *mode);
    struct report_row *row = pool_find(&report->row_pool, key);
    if (!row) {
        row = must(pool_add(&report->row_pool, key, sizeof *row));
        *row = (struct report_row){.key = key,
                                   .dataset = dataset,
                                   .direction = way->direction,
                                   .path = way->path,
                                   .path_name = way->path_name,
                                   .mode = *mode};
        *(report->rows ? &report->last_row->next : &report->rows) = row;
        report->last_row = row;
    }
    row->location = location;
    return row;
}

static void add_share(struct row_details *details, const struct rank_share *more)
{
    struct rank_share *share =
        details->share_count ? &details->shares[details->share_count - 1] : NULL;

    if (!share || share->rank != more->rank)
        share = must(array_add(&details->shares, &details->share_count, sizeof *share));
    share->rank = more->rank;
    share->calls = saturating_sum(share->calls, more->calls);
    share->failed += more->failed;
    share->bytes += more->bytes;
    share->nanoseconds += more->nanoseconds;
    share->deferred += more->deferred;
}

static void add_details(struct report_row *row, const struct row_part *part)
{
    const uint64_t *sums = part->sums;

    if (!row->details) {
        struct rank_share so_far = row_share(row, 0);
        row->details = must(calloc(1, sizeof *row->details));
        row->details->selections[row->selection] = row->calls;
        add_share(row->details, &so_far);
    }
    row->details->selections[part->selection] += sums[ROW_CALLS];
    add_share(row->details,
              &(struct rank_share){part->rank, sums[ROW_CALLS], sums[ROW_FAILED], sums[ROW_BYTES],
                                   sums[ROW_NANOSECONDS], sums[ROW_DEFERRED]});
}

static void add_part(struct report_row *row, const struct process *process,
                     const struct row_part *part)
{
    const uint64_t *sums = part->sums;

    if (row->details ||
        (row->calls && (row->process->rank != part->rank || row->selection != part->selection)))
        add_details(row, part);
    row->process = process;
    row->selection = part->selection;
    row->size_class = (uint8_t)part->size_class;
    row->only_zeros = part->only_zeros;
    /* Others divide by this, so no record may wrap it round to 0. */
    row->calls = saturating_sum(row->calls, sums[ROW_CALLS]);
    row->bytes += sums[ROW_BYTES];
    row->nanoseconds += sums[ROW_NANOSECONDS];
    row->deferred += sums[ROW_DEFERRED];
    row->failed += sums[ROW_FAILED];
    ranks_add(&row->ranks, part->rank);
    row->dataset->bytes += sums[ROW_BYTES];
    row->dataset->bytes_written += row->direction == DIRECTION_WRITE ? sums[ROW_BYTES] : 0;
    row->dataset->nanoseconds += sums[ROW_NANOSECONDS];
}

static void tell_checkers(struct report *report, const struct report_row *row,
                          const struct row_part *part)
{
    for (const struct report_checker *const *checker = report_checkers; *checker; checker++)
        if ((*checker)->row)
            (*checker)->row(report, row, part);
}

/* The dataset has another transfer after all. */
static void tell_of_only_row(struct report *report, struct report_dataset *dataset)
{
    const struct report_row *row = dataset->only_row;
    const uint64_t sums[ROW_COUNTERS] = {[ROW_CALLS] = row->calls,
                                         [ROW_BYTES] = row->bytes,
                                         [ROW_NANOSECONDS] = row->nanoseconds,
                                         [ROW_FAILED] = row->failed,
                                         [ROW_DEFERRED] = row->deferred};

    dataset->only_row = NULL;
    tell_checkers(report, row,
                  &(struct row_part){row->process->rank, row->size_class, row->selection, sums,
                                     row->only_zeros});
}

static void merge_part(struct reader *reader, const struct fields *fields, uint64_t dataset_id,
                       const struct row_way *way, const struct row_part *part)
{
    struct report *report = reader->report;
    struct report_dataset *dataset = reader_dataset_with_id(reader, dataset_id);
    const struct definition *site = reader_defined(reader, way->site);
    const uint64_t *sums = part->sums;
    struct io_mode mode = mode_from(fields);

    /* What is neither a read nor a write has no place in this ledger. */
    if (!sums[ROW_CALLS] || way->direction == DIRECTION_COUNT)
        return;
    calls_add_transfers(reader, site, way->direction, field_number(fields, "further"),
                        io_mode_is_collective(mode.mode), sums);
    if (!dataset)
        return;
    if (dataset->only_row)
        tell_of_only_row(report, dataset);
    struct report_row *row = row_for(report, dataset, site->location, way, &mode);
    add_part(row, reader->process, part);
    if (!dataset->has_rows && sums[ROW_CALLS] == 1)
        dataset->only_row = row;
    else
        tell_checkers(report, row, part);
    dataset->has_rows = true;
    report->sizes[way->direction][part->size_class] +=
        sums[ROW_CALLS] - smaller(sums[ROW_FAILED], sums[ROW_CALLS]);
}

bool merge_io(struct reader *reader, const struct fields *fields)
{
    struct row_way way = {.selection = SELECTION_KIND_COUNT};
    uint64_t class = field_number(fields, "class"), sums[ROW_COUNTERS];

    if (!read_way(reader->report, &way, fields) || class >= SIZE_CLASS_COUNT)
        return false;
    field_numbers(fields, "sums", sums, LENGTH(sums));
    merge_part(reader, fields, field_number(fields, "dataset"), &way,
               &(struct row_part){reader->process->rank, (unsigned)class, way.selection, sums});
    return true;
}

bool merge_once(struct reader *reader, const struct fields *fields)
{
    uint64_t call[3], dataset = field_number(fields, "dataset");

    if (!read_way(reader->report, &reader->latest_once, fields) ||
        field_numbers(fields, "call", call, LENGTH(call)) < 2)
        return false;
    const uint64_t sums[ROW_COUNTERS] = {[ROW_CALLS] = 1,
                                         [ROW_BYTES] = call[0],
                                         [ROW_NANOSECONDS] = call[1],
                                         [ROW_DEFERRED] = field_number(fields, "later")};
    merge_part(reader, fields, dataset ? dataset : reader->latest_dataset.id, &reader->latest_once,
               &(struct row_part){reader->process->rank, size_class(call[0]),
                                  reader->latest_once.selection, sums, call[2]});
    return true;
}
