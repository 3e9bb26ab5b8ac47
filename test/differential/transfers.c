/* Probes of every kind of read and write, and of what a transfer list carries in and out. */
#include "probe.h"

static void *allocate_sequence(size_t size, void *count)
{
    ++*(int *)count;
    return malloc(size);
}

static void free_sequence(void *memory, void *count)
{
    --*(int *)count;
    free(memory);
}

static void variable_length_data(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), space = select_range(2, 0, 2);
    hid_t text = H5Tcopy(H5T_C_S1), sequence = H5Tvlen_create(H5T_NATIVE_INT);
    H5Tset_size(text, H5T_VARIABLE);
    hid_t words = create_dataset(file, "words", text, H5D_CHUNKED, 1, SIZES(2));
    hid_t lists = create_dataset(file, "lists", sequence, H5D_CONTIGUOUS, 1, SIZES(2));
    MUST(H5Dwrite(words, text, space, space, H5P_DEFAULT, ((const char *[]){"one", "three"})));
    hvl_t out[2] = {{2, (int[]){1, 2}}, {3, (int[]){3, 4, 5}}}, in[2];
    MUST(H5Dwrite(lists, sequence, H5S_ALL, H5S_ALL, H5P_DEFAULT, out));

    int allocations = 0;
    char *back[2];
    hsize_t size;
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_vlen_mem_manager(dxpl, allocate_sequence, &allocations, free_sequence, &allocations);
    MUST(H5Dread(words, text, H5S_ALL, H5S_ALL, dxpl, back));
    MUST(H5Dread(lists, sequence, space, space, dxpl, in));
    MUST(H5Dvlen_get_buf_size(lists, sequence, space, &size));
    printf("%s %s, %d allocations, %d bytes\n", back[0], back[1], allocations, (int)size);
    print_values(in[1].p, in[1].len);
    MUST(H5Treclaim(text, space, dxpl, back));
    MUST(H5Treclaim(sequence, space, dxpl, in));
    CLOSE(dxpl, lists, words, sequence, text, space, file);
}

static hid_t create_virtual(hid_t file, hid_t space, const char *source_file, hid_t source)
{
    hid_t dcpl = timeless(H5P_DATASET_CREATE);
    MUST(H5Pset_virtual(dcpl, space, source_file, "x", source));
    hid_t dataset =
        MUST_ID(H5Dcreate2(file, "all", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT));
    CLOSE(dcpl, source, space);
    return dataset;
}

static hid_t unlimited_blocks(hsize_t block)
{
    hid_t space = H5Screate_simple(1, &block, SIZES(H5S_UNLIMITED));
    H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0), &block, SIZES(H5S_UNLIMITED), &block);
    return space;
}

static void virtual_dataset(void)
{
    write_series_file("source.h5", H5D_CONTIGUOUS, 4);
    hid_t file = create_file("a.h5", H5P_DEFAULT), part = select_range(8, 3, 2);
    hid_t all = create_virtual(file, select_range(8, 2, 4), "source.h5", select_range(4, 0, 4));
    show(all);
    MUST(H5Dwrite(all, H5T_NATIVE_INT, H5S_BLOCK, part, H5P_DEFAULT, ((int[]){8, 9})));
    show(all);
    CLOSE(all, part, file);
}

static void unlimited_virtual_dataset_follows_its_source(void)
{
    hid_t other = create_file("source.h5", H5P_DEFAULT), file = create_file("a.h5", H5P_DEFAULT);
    hid_t source = create_series(other, "x", H5D_CHUNKED, 4);
    hid_t all = create_virtual(file, unlimited_blocks(2), "source.h5", unlimited_blocks(2));
    show(all);
    MUST(H5Dset_extent(source, SIZES(10)));
    count_into(source, 50);
    /* H5Dget_space would move the extent; a read alone must not. */
    int values[10] = {0};
    MUST(H5Dread(all, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    print_values(values, 10);
    show(all);
    CLOSE(all);

    MUST(H5Dset_extent(source, SIZES(16)));
    count_into(source, 70);
    all = MUST_ID(H5Dopen2(file, "all", H5P_DEFAULT));
    int more[16] = {0};
    MUST(H5Dread(all, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, more));
    print_values(more, 16);
    CLOSE(all, source, other, file);
}

static void printf_style_virtual_dataset(void)
{
    write_series_file("part-0.h5", H5D_CONTIGUOUS, 3);
    write_series_file("part-1.h5", H5D_CONTIGUOUS, 3);
    hid_t file = create_file("a.h5", H5P_DEFAULT);
    hid_t all = create_virtual(file, unlimited_blocks(3), "part-%b.h5", select_range(3, 0, 3));
    show(all);
    write_series_file("part-2.h5", H5D_CONTIGUOUS, 3);
    show(all);
    CLOSE(all, file);
}

static int count_chunk(const hsize_t *offset, unsigned mask, haddr_t at, hsize_t size, void *unused)
{
    (void)unused;
    printf("chunk %d: mask %u, %d bytes at %d\n", (int)offset[0], mask, (int)size, (int)at);
    return 0;
}

static void direct_chunks(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT);
    hid_t dataset = create_dataset(file, "x", H5T_NATIVE_INT, H5D_CHUNKED, 1, SIZES(5));
    hid_t flat = create_series(file, "flat", H5D_CONTIGUOUS, 4);
    int chunk[2] = {7, 8};
    hsize_t size;
    MUST(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, SIZES(0), sizeof chunk, chunk));
    MUST(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, SIZES(4), sizeof chunk, chunk));
    MUST(read_chunk(dataset, SIZES(4), chunk, sizeof chunk));
    FAILS(read_chunk(dataset, SIZES(2), chunk, sizeof chunk));
    FAILS(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, SIZES(1), sizeof chunk, chunk));
    FAILS(H5Dwrite_chunk(flat, H5P_DEFAULT, 0, SIZES(0), sizeof chunk, chunk));
    MUST(H5Dget_chunk_storage_size(dataset, SIZES(4), &size));
    MUST(H5Dchunk_iter(dataset, H5P_DEFAULT, count_chunk, NULL));
    show(dataset);
    CLOSE(flat, dataset, file);
}

static void multi_dataset_transfers(void)
{
    enum {
        COUNT = 40
    };
    hid_t file = create_file("a.h5", H5P_DEFAULT), other = create_file("b.h5", H5P_DEFAULT);
    hid_t datasets[COUNT], types[COUNT], memory[COUNT], spaces[COUNT];
    int values[COUNT][4] = {{0}};
    void *buffers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "x%d", i);
        datasets[i] = create_series(file, name, (H5D_layout_t)(i % 3), 4);
        types[i] = H5T_NATIVE_INT;
        memory[i] = H5S_BLOCK;
        spaces[i] = select_range(4, i % 2, 1 + i % 3);
        buffers[i] = values[i];
    }
    MUST(H5Dread_multi(COUNT, datasets, types, memory, spaces, H5P_DEFAULT, buffers));
    print_values(values[5], 4);
    values[5][0] = 99;
    MUST(H5Dwrite_multi(COUNT, datasets, types, memory, spaces, H5P_DEFAULT, (void *)buffers));
    MUST(H5Dread_multi(0, datasets, types, memory, spaces, H5P_DEFAULT, buffers));
    show(datasets[5]);
    hid_t mixed[2] = {datasets[0], create_series(other, "x", H5D_CONTIGUOUS, 4)};
    /* Not H5S_BLOCK: with it, HDF5's clean-up after this failure reads uninitialised memory. */
    hid_t all[2] = {H5S_ALL, H5S_ALL};
    FAILS(H5Dread_multi(2, mixed, types, all, all, H5P_DEFAULT, buffers));
    for (int i = 0; i < COUNT; i++)
        CLOSE(spaces[i], datasets[i]);
    CLOSE(mixed[1], other, file);
}

static void asynchronous_calls(void)
{
    write_series_file("a.h5", H5D_CHUNKED, 4);
    hid_t events = H5EScreate();
    hid_t file = MUST_ID(H5Fopen_async("a.h5", H5F_ACC_RDWR, H5P_DEFAULT, events));
    hid_t dataset = MUST_ID(H5Dopen_async(file, "x", H5P_DEFAULT, events));
    int values[6] = {6, 5, 4, 3, 2, 1};
    MUST(H5Dset_extent_async(dataset, SIZES(6), events));
    hid_t space = MUST_ID(H5Dget_space_async(dataset, events));
    MUST(H5Dwrite_async(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values, events));
    MUST(H5Dread_async(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values, H5ES_NONE));
    FAILS(H5Dread_async(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, NULL, events));
    FAILS(H5Dopen_async(file, "missing", H5P_DEFAULT, events));
    show(dataset);
    MUST(H5Dclose_async(dataset, events));
    MUST(H5Fclose_async(file, events));
    size_t queued, pending;
    hbool_t failed;
    MUST(H5ESget_count(events, &queued));
    MUST(H5ESwait(events, H5ES_WAIT_FOREVER, &pending, &failed));
    printf("%zu queued, %zu pending, failed %d\n", queued, pending, (int)failed);
    CLOSE(space, events);
}

static void show_list(hid_t dxpl)
{
    SEE(H5Iget_ref(dxpl));
    size_t properties;
    MUST(H5Pget_nprops(dxpl, &properties));
    printf("%zu properties\n", properties);
#if H5_VERSION_GE(1, 14, 3)
    uint32_t cause, mode;
    MUST(H5Pget_no_selection_io_cause(dxpl, &cause));
    MUST(H5Pget_actual_selection_io_mode(dxpl, &mode));
    printf("selection I/O: cause %u, mode %u\n", cause, mode);
#endif
}

struct overflow {
    H5T_conv_ret_t answer;
    hid_t other;
};

/* It reads another dataset, so one transfer runs inside another. */
static H5T_conv_ret_t on_overflow(H5T_conv_except_t kind, hid_t from, hid_t to, void *source,
                                  void *target, void *context)
{
    const struct overflow *overflow = context;
    (void)from, (void)to, (void)source;
    printf("conversion exception %d\n", (int)kind);
    show(overflow->other);
    *(int *)target = -1;
    return overflow->answer;
}

static void conversion_callback(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), dxpl = H5Pcreate(H5P_DATASET_XFER);
    hid_t dataset = create_series(file, "x", H5D_CONTIGUOUS, 3);
    struct overflow overflow = {H5T_CONV_HANDLED, create_series(file, "y", H5D_COMPACT, 2)};
    const long long wide[3] = {5, 1LL << 40, 7};
    H5Pset_type_conv_cb(dxpl, on_overflow, &overflow);
    MUST(H5Dwrite(dataset, H5T_NATIVE_LLONG, H5S_ALL, H5S_ALL, dxpl, wide));
    show(dataset);
    show_list(dxpl);
    overflow.answer = H5T_CONV_ABORT;
    FAILS(H5Dwrite(dataset, H5T_NATIVE_LLONG, H5S_ALL, H5S_ALL, dxpl, wide));
    show_list(dxpl);
    CLOSE(overflow.other, dataset, dxpl, file);
}

static void transfer_list_settings_and_results(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), dxpl = H5Pcreate(H5P_DATASET_XFER);
    int values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    MUST(H5Pset_data_transform(dxpl, "2*x+1"));
    MUST(H5Pset_buffer(dxpl, 16, NULL, NULL));
    MUST(H5Pset_dataset_io_hyperslab_selection(dxpl, 1, H5S_SELECT_SET, SIZES(1), SIZES(2),
                                               SIZES(3), SIZES(1)));
    for (int round = 0; round < 6; round++) {
        char name[2] = {(char)('a' + round)};
#if H5_VERSION_GE(1, 14, 3)
        if (round == 3)
            MUST(H5Pset_selection_io(dxpl, H5D_SELECTION_IO_MODE_ON));
#endif
        hid_t dataset = create_series(file, name, (H5D_layout_t)(round % 3), 8);
        MUST(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, dxpl, values));
        show_list(dxpl);
        MUST(H5Dread(dataset, H5T_NATIVE_INT, H5S_BLOCK, H5S_PLIST, dxpl, values));
        show_list(dxpl);
        print_values(values, 8);
        show(dataset);
        CLOSE(dataset);
    }
    CLOSE(dxpl, file);
}

static void selections_and_empty_transfers(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), space = select_range(8, 0, 2);
    hid_t dataset = create_series(file, "x", H5D_CHUNKED, 8), null = H5Screate(H5S_NULL);
    hid_t scalar = create_dataset(file, "scalar", H5T_NATIVE_INT, H5D_COMPACT, 0, NULL);
    hid_t empty = create_series(file, "empty", H5D_CHUNKED, 0);
    int values[8] = {9, 8, 7};
    H5Soffset_simple(space, (hssize_t[]){5});
    H5Sselect_hyperslab(space, H5S_SELECT_OR, SIZES(2), NULL, SIZES(1), NULL);
    MUST(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, values));
    SEE(H5Sis_regular_hyperslab(space));
    SEE(H5Iget_ref(space));
    H5Sselect_elements(space, H5S_SELECT_SET, 2, SIZES(2, 0));
    H5Soffset_simple(space, (hssize_t[]){0});
    MUST(H5Dwrite(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values));
    H5Sselect_none(space);
    MUST(H5Dwrite(dataset, H5T_NATIVE_INT, null, space, H5P_DEFAULT, NULL));
    MUST(H5Dwrite(scalar, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    show(dataset);
    show(scalar);
    show(empty);
    CLOSE(empty, scalar, null, dataset, space, file);
}

int main(int argc, char **argv)
{
    static const struct scenario probes[] = {
        SCENARIO(variable_length_data),
        SCENARIO(virtual_dataset),
        SCENARIO(unlimited_virtual_dataset_follows_its_source),
        SCENARIO(printf_style_virtual_dataset),
        SCENARIO(direct_chunks),
        SCENARIO(multi_dataset_transfers),
        SCENARIO(asynchronous_calls),
        SCENARIO(conversion_callback),
        SCENARIO(transfer_list_settings_and_results),
        SCENARIO(selections_and_empty_transfers),
    };
    return run_probe(probes, LENGTH(probes), argv[argc - 1]);
}
