/* Probes of transfers on two ranks. Each rank prints into a file of its own. */
#include "probe.h"

static int rank;

static void show_mode(hid_t dxpl)
{
    H5D_mpio_actual_io_mode_t mode;
    H5D_mpio_actual_chunk_opt_mode_t chunking;
    uint32_t local, global, selection = 0;
    MUST(H5Pget_mpio_actual_io_mode(dxpl, &mode));
    MUST(H5Pget_mpio_actual_chunk_opt_mode(dxpl, &chunking));
    MUST(H5Pget_mpio_no_collective_cause(dxpl, &local, &global));
#if H5_VERSION_GE(1, 14, 3)
    MUST(H5Pget_no_selection_io_cause(dxpl, &selection));
#endif
    printf("mode %d, chunks %d, causes %u %u %u\n", mode, chunking, local, global, selection);
}

/* Each rank writes and reads `count` elements of its half of a new dataset. */
static void exchange(hid_t file, const char *name, H5D_layout_t layout, hid_t type, hsize_t count,
                     hid_t dxpl)
{
    hid_t dataset = create_dataset(file, name, H5T_NATIVE_INT, layout, 1, SIZES(8));
    hid_t part = select_range(8, 4 * (hsize_t)rank, count);
    int values[4] = {rank + 1, 20, 30, 40};
    MUST(H5Dwrite(dataset, type, H5S_BLOCK, part, dxpl, values));
    show_mode(dxpl);
    MUST(H5Dread(dataset, type, H5S_BLOCK, part, dxpl, values));
    show_mode(dxpl);
    print_values(values, 4);
    CLOSE(part, dataset);
}

static void read_heap_data(hid_t fapl, hid_t dxpl)
{
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    if (rank == 0) {
        write_series_file("other.h5", H5D_CONTIGUOUS, 4);
        hid_t file = create_file("heap.h5", H5P_DEFAULT);
        hid_t words = create_dataset(file, "words", text, H5D_CONTIGUOUS, 1, SIZES(2));
        MUST(H5Dwrite(words, text, H5S_ALL, H5S_ALL, H5P_DEFAULT, ((const char *[]){"a", "bc"})));
        MUST(H5Lcreate_external("other.h5", "x", file, "x", H5P_DEFAULT, H5P_DEFAULT));
        CLOSE(words, file);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    /* These are not observed: errno after MPI_File_open depends on which rank came first. */
    hid_t file = H5Fopen("heap.h5", H5F_ACC_RDONLY, fapl);
    hid_t linked = H5Dopen2(file, "x", H5P_DEFAULT);
    hid_t words = MUST_ID(H5Dopen2(file, "words", H5P_DEFAULT));
    char *back[2];
    int values[4];
    MUST(H5Dread(words, text, H5S_ALL, H5S_ALL, dxpl, back));
    show_mode(dxpl);
    MUST(H5Dread(linked, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, dxpl, values));
    show_mode(dxpl);
    printf("%s %s\n", back[0], back[1]);
    print_values(values, 4);
    H5free_memory(back[0]);
    H5free_memory(back[1]);
    CLOSE(linked, words, file, text);
}

static void collective_transfers(void)
{
    hid_t fapl = shared_access(), dxpl = collective_list();
    /* With these, a query that one rank makes alone waits for the others. */
    H5Pset_all_coll_metadata_ops(fapl, 1);
    H5Pset_coll_metadata_write(fapl, 1);
    hid_t file = create_file("a.h5", fapl);
    exchange(file, "contiguous", H5D_CONTIGUOUS, H5T_NATIVE_INT, 4, dxpl);
    exchange(file, "chunked", H5D_CHUNKED, H5T_NATIVE_INT, 4, dxpl);
    exchange(file, "one_is_empty", H5D_CHUNKED, H5T_NATIVE_INT, rank ? 0 : 4, dxpl);
    H5Pset_dxpl_mpio_chunk_opt(dxpl, H5FD_MPIO_CHUNK_MULTI_IO);
    exchange(file, "chunk_by_chunk", H5D_CHUNKED, H5T_NATIVE_INT, 4, dxpl);

    hid_t datasets[2] = {H5Dopen2(file, "contiguous", H5P_DEFAULT),
                         H5Dopen2(file, "chunked", H5P_DEFAULT)};
    hid_t types[2] = {H5T_NATIVE_INT, H5T_NATIVE_INT}, all[2] = {H5S_ALL, H5S_ALL};
    int values[2][8];
    MUST(H5Dread_multi(2, datasets, types, all, all, dxpl, ((void *[]){values[0], values[1]})));
    show_mode(dxpl);
    print_values(values[1], 8);
    if (rank == 1)
        show(datasets[0]);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_INDEPENDENT);
    exchange(file, "independent", H5D_CONTIGUOUS, H5T_NATIVE_INT, 4, dxpl);
    FAILS(H5Dopen2(file, "missing", H5P_DEFAULT));
    CLOSE(datasets[0], datasets[1], file);
    FAILS(H5Fopen("missing.h5", H5F_ACC_RDONLY, fapl));
    CLOSE(dxpl, fapl);
}

/* h5san warns about these on stderr. */
static void diagnosed_fallbacks(void)
{
    hid_t fapl = shared_access(), dxpl = collective_list(), file = create_file("a.h5", fapl);
    read_heap_data(fapl, dxpl);
#if H5_VERSION_GE(1, 14, 3)
    H5Pset_selection_io(dxpl, H5D_SELECTION_IO_MODE_OFF);
#endif
    exchange(file, "converted", H5D_CONTIGUOUS, rank ? H5T_NATIVE_UINT : H5T_NATIVE_INT, 4, dxpl);
    exchange(file, "plain", H5D_CONTIGUOUS, H5T_NATIVE_INT, 4, dxpl);
    H5Pset_data_transform(dxpl, "2*x");
    exchange(file, "transformed", H5D_CHUNKED, H5T_NATIVE_INT, 4, dxpl);
    CLOSE(file, dxpl, fapl);
}

int main(int argc, char **argv)
{
    static const struct scenario probes[] = {
        SCENARIO(collective_transfers),
        SCENARIO(diagnosed_fallbacks),
    };
    rank = start_mpi();
    REQUIRE(freopen(rank ? "rank-1.txt" : "rank-0.txt", "w", stdout) != NULL);
    int status = run_probe(probes, LENGTH(probes), argv[argc - 1]);
    MPI_Finalize();
    return status;
}
