/* Cases on a file that two ranks share. */
#include "sweep.h"

#ifdef H5_HAVE_PARALLEL
static hsize_t coordinates[1 << 16];
static hid_t mode;

hid_t shared_file(const char *name)
{
    hid_t access = MUST(H5Pcreate(H5P_FILE_ACCESS));

    MUST(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
    return new_file_with(name, access);
}

void empty_shared(void)
{
    file = keep(shared_file("shared.h5"));
    mode = keep(H5Pcreate(H5P_DATASET_XFER));
    MUST(H5Pset_dxpl_mpio(mode, H5FD_MPIO_COLLECTIVE));
}

static void shared_line(hsize_t length, hsize_t chunk, hsize_t count)
{
    empty_shared();
    dataset = keep(new_dataset(file, "data", DOUBLE, length, chunk));
    file_space = keep(H5Dget_space(dataset));
    memory_space = keep(line_space(count));
}

static void sparse(void)
{
    shared_line(4 * size * total_steps, 0, size);
}

/* A rank examines its first independent writes in full, once, which belongs to the warm-up. */
static void go_independent(void)
{
    static int first_writes = 2100;
    hid_t first = keep(new_dataset(file, "first", DOUBLE, 2048, 0));

    for (; first_writes; first_writes--)
        MUST(H5Dwrite(first, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
    mode = PLAIN;
}

static void sparse_and_independent(void)
{
    sparse();
    go_independent();
}

static void write_and_read(void)
{
    MUST(H5Dwrite(dataset, DOUBLE, memory_space, file_space, mode, values));
    MUST(H5Dread(dataset, DOUBLE, memory_space, file_space, mode, values));
}

static void next_block(void)
{
    select_range(file_space, (2 * number + rank) * size, size);
    write_and_read();
}

static void next_strided(void)
{
    hsize_t start = 2 * number * size + rank;

    MUST(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &start, (hsize_t[]){2}, &size, NULL));
    write_and_read();
}

static void next_irregular(void)
{
    hsize_t start = 4 * number * size + 2 * rank;

    for (hsize_t i = 0; i < size; i++)
        MUST(H5Sselect_hyperslab(file_space, i ? H5S_SELECT_OR : H5S_SELECT_SET,
                                 (hsize_t[]){start + 4 * i + (i * i % 7 > 1)}, NULL, (hsize_t[]){1},
                                 NULL));
    write_and_read();
}

static void next_points(void)
{
    for (hsize_t i = 0; i < size; i++)
        coordinates[i] = 4 * (number * size + i * 7 % size) + 2 * rank + i % 3 % 2;
    MUST(H5Sselect_elements(file_space, H5S_SELECT_SET, size, coordinates));
    write_and_read();
}

static void many_rows(void)
{
    shared_line(16 * size, 0, 8);
    go_independent();
}

static void random_row(void)
{
    select_range(file_space, 8 * (2 * (number * 7919 % size) + rank), 8);
    write_and_read();
}

static void block_and_barrier(void)
{
    next_block();
    MPI_Barrier(MPI_COMM_WORLD);
}

static void growing(void)
{
    shared_line(0, 2 * size, size);
}

static void append(void)
{
    MUST(H5Dset_extent(dataset, (hsize_t[]){2 * (number + 1) * size}));
    file_space = MUST(H5Dget_space(dataset));
    next_block();
    MUST(H5Sclose(file_space));
}

static void many_datasets(void)
{
    shared_line(16, 0, 8);
    select_range(file_space, 8 * rank, 8);
    for (hsize_t i = 0; i < size; i++)
        ids[i] = keep(new_dataset(file, numbered("data", i), DOUBLE, 16, 0));
}

static void write_multi(void)
{
    hid_t types[size], memory[size], stored[size];
    const void *buffers[size];

    for (hsize_t i = 0; i < size; i++) {
        types[i] = DOUBLE;
        memory[i] = memory_space;
        stored[i] = file_space;
        buffers[i] = values;
    }
    MUST(H5Dwrite_multi(size, ids, types, memory, stored, mode, buffers));
}

static void create_and_write(void)
{
    dataset = new_dataset(file, numbered("new", number), DOUBLE, 16, 0);
    MUST(H5Dwrite(dataset, DOUBLE, memory_space, file_space, mode, values));
    MUST(H5Dclose(dataset));
}

static void open_dataset(void)
{
    MUST(H5Dclose(MUST(H5Dopen2(file, numbered("data", number % size), PLAIN))));
}

static void sized_space(void)
{
    empty_shared();
    file_space = keep(line_space(size));
}

static void create_attribute(void)
{
    hid_t made = MUST(H5Acreate2(file, numbered("new", number), DOUBLE, file_space, PLAIN, PLAIN));

    MUST(H5Awrite(made, DOUBLE, values));
    MUST(H5Aclose(made));
}

static void large_attribute(void)
{
    sized_space();
    *ids = keep(H5Acreate2(file, "large", DOUBLE, file_space, PLAIN, PLAIN));
}

static void rewrite_attribute(void)
{
    *values = (double)number;
    MUST(H5Awrite(*ids, DOUBLE, values));
    MUST(H5Aread(*ids, DOUBLE, values));
}

static void flush_file(void)
{
    MUST(H5Fflush(file, H5F_SCOPE_LOCAL));
}

static void many_files(void)
{
    for (hsize_t i = 0; i < size; i++)
        keep(shared_file(numbered("shared", i)));
}

static void create_file(void)
{
    MUST(H5Fclose(shared_file(numbered("new", number))));
}
#endif

const struct sweep_case shared_cases[] = {
#ifdef H5_HAVE_PARALLEL
    {"shared-blocks", "elements", 20, sparse, next_block, 50, 0},
    {"shared-strided", "blocks", 20, sparse, next_strided, 50, SHRINKS},
    /* The warm-up outlasts what a process may spend at first on merging scattered pieces. */
    {"shared-irregular", "blocks", 10, sparse, next_irregular, 200, SHRINKS},
    {"shared-points", "points", 20, sparse, next_points, 200, SHRINKS},
    {"shared-append", "elements", 20, growing, append, 20, 0},
    {"shared-multi", "datasets", 3, many_datasets, write_multi, 200, SHRINKS},
    {"independent-blocks", "elements", 20, sparse_and_independent, next_block, 50, 0},
    {"independent-strided", "blocks", 20, sparse_and_independent, next_strided, 50, SHRINKS},
    {"independent-points", "points", 20, sparse_and_independent, next_points, 200, SHRINKS},
    {"independent-rows", "rows", 100, many_rows, random_row, 100, 0},
    {"independent-barrier", "elements", 20, sparse_and_independent, block_and_barrier, 50, 0},
    {"shared-create", "datasets", 3, many_datasets, create_and_write, 20, 0},
    {"shared-open", "datasets", 3, many_datasets, open_dataset, 300, 0},
    {"shared-attribute", "elements", 20, sized_space, create_attribute, 20, 0},
    {"shared-rewrite", "elements", 20, large_attribute, rewrite_attribute, 50, 0},
    {"shared-flush", "open datasets", 3, many_datasets, flush_file, 20, 0},
    {"shared-file", "open files", 1, many_files, create_file, 10, 0},
#endif
    {NULL}};
