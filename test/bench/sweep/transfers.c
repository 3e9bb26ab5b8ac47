/* Cases on reads and writes: selections and layouts. */
#include "sweep.h"

static hsize_t coordinates[1 << 16];

/* `dataset` holds that many values, and `memory_space` has room for `count`. */
static void written(hsize_t length, hsize_t chunk, hsize_t count)
{
    empty_file();
    dataset = keep(new_dataset(file, "data", DOUBLE, length, chunk));
    file_space = keep(H5Dget_space(dataset));
    memory_space = keep(line_space(count));
    MUST(H5Dwrite(dataset, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
}

/* The same without values. */
static void unwritten(hsize_t length, hsize_t chunk, hsize_t count)
{
    empty_file();
    dataset = keep(new_dataset(file, "data", DOUBLE, length, chunk));
    file_space = keep(H5Dget_space(dataset));
    memory_space = keep(line_space(count));
}

/* As netCDF's NC_NOFILL makes them. For these h5san follows which elements have been written. */
static void never_filled(hsize_t length, hsize_t count)
{
    hid_t list = keep(H5Pcreate(H5P_DATASET_CREATE));

    empty_file();
    MUST(H5Pset_fill_time(list, H5D_FILL_TIME_NEVER));
    file_space = keep(line_space(length));
    memory_space = keep(line_space(count));
    dataset = keep(H5Dcreate2(file, "data", DOUBLE, file_space, PLAIN, list, PLAIN));
}

static void read_selected(void)
{
    MUST(H5Dread(dataset, DOUBLE, memory_space, file_space, PLAIN, values));
}

static void write_selected(void)
{
    MUST(H5Dwrite(dataset, DOUBLE, memory_space, file_space, PLAIN, values));
}

static void write_and_read(void)
{
    write_selected();
    read_selected();
}

static void whole(void)
{
    written(size, 0, size);
}

static void sparse(void)
{
    unwritten(4 * size * total_steps, 0, size);
}

static void next_block(void)
{
    select_range(file_space, number * size, size);
    write_and_read();
}

static void next_strided(void)
{
    hsize_t start = 4 * number * size;

    MUST(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &start, (hsize_t[]){4}, &size, NULL));
    write_and_read();
}

static void select_irregular(hid_t space, hsize_t start)
{
    for (hsize_t i = 0; i < size; i++)
        MUST(H5Sselect_hyperslab(space, i ? H5S_SELECT_OR : H5S_SELECT_SET,
                                 (hsize_t[]){start + 4 * i + i * i % 3}, NULL, (hsize_t[]){1},
                                 NULL));
}

static void irregular(void)
{
    sparse();
    select_irregular(file_space, 0);
}

static void next_points(void)
{
    for (hsize_t i = 0; i < size; i++)
        coordinates[i] = 4 * (number * size + i * 7 % size) + i % 3;
    MUST(H5Sselect_elements(file_space, H5S_SELECT_SET, size, coordinates));
    write_and_read();
}

static void scattered_memory(void)
{
    whole();
    memory_space = keep(line_space(4 * size));
    select_irregular(memory_space, 0);
}

static void many_rows(void)
{
    unwritten(8 * size, 0, 8);
}

static void random_row(void)
{
    select_range(file_space, 8 * (number * 7919 % size), 8);
    write_selected();
}

static void unfilled_sparse(void)
{
    never_filled(4 * size * total_steps, size);
}

static void unfilled_rows(void)
{
    never_filled(8 * size, 8);
}

static void unfilled_but_written(void)
{
    never_filled(4 * size * total_steps, size);
    MUST(H5Dwrite(dataset, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
}

static void write_and_read_random_row(void)
{
    select_range(file_space, 8 * (number * number * 7919 % size), 8);
    write_and_read();
}

static void table(void)
{
    empty_file();
    file_space = keep(H5Screate_simple(2, (hsize_t[]){size, total_steps}, NULL));
    memory_space = keep(line_space(size));
    dataset = keep(H5Dcreate2(file, "data", DOUBLE, file_space, PLAIN, PLAIN, PLAIN));
}

static void next_column(void)
{
    MUST(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, (hsize_t[]){0, number}, NULL,
                             (hsize_t[]){size, 1}, NULL));
    write_and_read();
}

static void many_datasets(void)
{
    empty_file();
    for (hsize_t i = 0; i < size; i++)
        ids[i] = keep(new_dataset(file, numbered("data", i), DOUBLE, 8, 0));
}

static void write_in_turn(void)
{
    MUST(H5Dwrite(ids[number % size], DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
}

static void write_multi(void)
{
    hid_t types[size], all[size];
    const void *buffers[size];

    for (hsize_t i = 0; i < size; i++) {
        types[i] = DOUBLE;
        all[i] = H5S_ALL;
        buffers[i] = values;
    }
    MUST(H5Dwrite_multi(size, ids, types, all, all, PLAIN, buffers));
}

static void regular_blocks(void)
{
    unwritten(4 * size, 0, 8);
    MUST(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, (hsize_t[]){0}, (hsize_t[]){4}, &size,
                             NULL));
}

/* As many blocks in each row as there are rows, in two patterns. */
static void irregular_blocks(void)
{
    hsize_t side = 1;

    while (side * side < size)
        side++;
    empty_file();
    file_space = keep(H5Screate_simple(2, (hsize_t[]){4 * side, 4 * side}, NULL));
    memory_space = keep(line_space(8));
    dataset = keep(H5Dcreate2(file, "data", DOUBLE, file_space, PLAIN, PLAIN, PLAIN));
    MUST(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, (hsize_t[]){0, 0}, (hsize_t[]){2, 2},
                             (hsize_t[]){side, side}, NULL));
    MUST(H5Sselect_hyperslab(file_space, H5S_SELECT_OR, (hsize_t[]){3 * side, 1}, NULL,
                             (hsize_t[]){1, 3}, NULL));
}

static void mismatch_counts(void)
{
    MUST_FAIL(H5Dwrite(dataset, DOUBLE, memory_space, file_space, PLAIN, values));
}

const struct sweep_case transfer_cases[] = {
    {"whole", "elements", 100, whole, write_and_read, 100, 0},
    {"blocks", "elements", 100, sparse, next_block, 50, 0},
    {"strided", "blocks", 20, sparse, next_strided, 100, SHRINKS},
    {"irregular", "blocks", 10, irregular, write_and_read, 100, SHRINKS},
    {"points", "points", 20, sparse, next_points, 100, SHRINKS},
    {"scattered-memory", "blocks", 10, scattered_memory, write_and_read, 100, SHRINKS},
    {"random-rows", "rows", 100, many_rows, random_row, 500, 0},
    {"columns", "rows", 20, table, next_column, 100, SHRINKS},
    {"unfilled-blocks", "elements", 20, unfilled_sparse, next_block, 50, 0},
    {"unfilled-strided", "blocks", 20, unfilled_sparse, next_strided, 100, SHRINKS},
    {"unfilled-points", "points", 20, unfilled_but_written, next_points, 100, SHRINKS},
    {"unfilled-new-points", "points", 20, unfilled_sparse, next_points, 100, SHRINKS},
    {"unfilled-random-rows", "rows", 100, unfilled_rows, write_and_read_random_row, 100, 0},
    /* A dataset's first two writes are a cost of opening it, so both are in the warm-up. */
    {"datasets-in-turn", "datasets", 5, many_datasets, write_in_turn, 1000, 0},
    {"multi", "datasets", 3, many_datasets, write_multi, 200, SHRINKS},
    {"count-mismatch", "blocks", 40000, regular_blocks, mismatch_counts, 4, SILENT | FAULTY},
    {"irregular-mismatch", "blocks", 40000, irregular_blocks, mismatch_counts, 1, SILENT | FAULTY},
    {NULL}};

static void many_chunks(void)
{
    written(16 * size, 16, 16);
}

static void random_chunk(void)
{
    select_range(file_space, 16 * (number * 7919 % size), 16);
    read_selected();
}

static void all_chunks(void)
{
    written(16 * size, 16, 16 * size);
}

static void growing(void)
{
    unwritten(0, size, size);
}

static void append(void)
{
    MUST(H5Dset_extent(dataset, (hsize_t[]){(number + 1) * size}));
    file_space = MUST(H5Dget_space(dataset));
    select_range(file_space, number * size, size);
    write_selected();
    MUST(H5Sclose(file_space));
}

static void empty_chunks(void)
{
    unwritten(size * total_steps, size, size);
}

static void write_chunk(hsize_t index)
{
    MUST(H5Dwrite_chunk(dataset, PLAIN, 0, (hsize_t[]){index * size}, size * sizeof *values,
                        values));
}

static void write_next_chunk(void)
{
    write_chunk(number);
}

static void write_random_chunk(void)
{
    write_chunk(number * 7919 % total_steps);
}

static void stored_chunks(void)
{
    empty_chunks();
    for (hsize_t i = 0; i < total_steps; i++)
        write_chunk(i);
}

static void read_chunk(void)
{
    uint32_t filters;

#if H5_VERS_MAJOR >= 2
    MUST(H5Dread_chunk1(dataset, PLAIN, (hsize_t[]){number * size}, &filters, values));
#else
    MUST(H5Dread_chunk(dataset, PLAIN, (hsize_t[]){number * size}, &filters, values));
#endif
}

static void ask_chunk(void)
{
    hsize_t bytes;

    MUST(H5Dget_chunk_storage_size(dataset, (hsize_t[]){16 * (number % size)}, &bytes));
}

static void compressed(void)
{
    hid_t list = keep(H5Pcreate(H5P_DATASET_CREATE));

    empty_file();
    MUST(H5Pset_chunk(list, 1, &size) | H5Pset_shuffle(list) | H5Pset_deflate(list, 1));
    file_space = keep(line_space(size * total_steps));
    memory_space = keep(line_space(size));
    dataset = keep(H5Dcreate2(file, "data", DOUBLE, file_space, PLAIN, list, PLAIN));
}

/* Each mapping is a frame of 16 values. */
static void make_mapped(void)
{
    hid_t list = keep(H5Pcreate(H5P_DATASET_CREATE)), source = new_file("source.h5");

    dataset = new_dataset(source, "data", DOUBLE, 16, 0);
    MUST(H5Dwrite(dataset, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Dclose(dataset) | H5Fclose(source));
    empty_file();
    file_space = keep(line_space(16 * size));
    memory_space = keep(line_space(16));
    for (hsize_t i = 0; i < size; i++) {
        select_range(file_space, 16 * i, 16);
        MUST(H5Pset_virtual(list, file_space, "source.h5", "data", memory_space));
    }
    MUST(H5Dclose(MUST(H5Dcreate2(file, "frames", DOUBLE, file_space, PLAIN, list, PLAIN))));
}

static void mapped(void)
{
    make_mapped();
    dataset = keep(H5Dopen2(file, "frames", PLAIN));
}

/* As h5py does, with a new type id each time. */
static void read_frame(void)
{
    hid_t copy = MUST(H5Tcopy(DOUBLE));

    select_range(file_space, 16 * (number * 7919 % size), 16);
    MUST(H5Dread(dataset, copy, memory_space, file_space, PLAIN, values));
    MUST(H5Tclose(copy));
}

static void open_mapped(void)
{
    dataset = MUST(H5Dopen2(file, "frames", PLAIN));
    read_frame();
    MUST(H5Dclose(dataset));
}

const struct sweep_case layout_cases[] = {
    {"random-chunks", "chunks", 20, many_chunks, random_chunk, 100, 0},
    {"all-chunks", "chunks", 5, all_chunks, write_and_read, 100, SHRINKS},
    {"append", "elements", 50, growing, append, 50, 0},
    {"compressed", "elements", 50, compressed, next_block, 10, 0},
    {"write-chunk", "elements", 50, empty_chunks, write_next_chunk, 100, 0},
    {"write-random-chunk", "elements", 50, empty_chunks, write_random_chunk, 100, 0},
    {"read-chunk", "elements", 50, stored_chunks, read_chunk, 100, 0},
    {"chunk-size", "chunks", 20, many_chunks, ask_chunk, 100, 0},
    {"virtual-frames", "mappings", 10, mapped, read_frame, 10, 0},
    {"open-virtual", "mappings", 10, make_mapped, open_mapped, 10, SHRINKS},
    {NULL}};
