/* Walks over a dataset of doubles, one box at a time, and prints how often a chunk was decoded.
 *
 *   shape, box, chunk=<sides>     without `chunk` the dataset is contiguous
 *   step=<sides>                  from one box to the next; the box by default
 *   direction=read|write, passes=<count>, filter=count, cache=<slots>,<bytes>
 *   slowly=yes                    the filter takes about as long as a real one
 *   memory=same|flat|block, reopen=file|dataset
 *   ranks=independent|collective  the ranks take the boxes in turn */
#include "../settings.h"

enum {
    COUNTING_FILTER = 300
};

static hsize_t shape[MOST_NUMBERS], box[MOST_NUMBERS], step[MOST_NUMBERS];
static int dimensions;
static long decoded;

static size_t count_decoding(unsigned flags, size_t count, const unsigned values[], size_t bytes,
                             size_t *room, void **buffer)
{
    (void)count, (void)values, (void)room;
    for (size_t i = 0, end = setting("slowly", NULL) ? bytes : 0; i < end; i += 2)
        (void)((volatile char *)*buffer)[i];
    decoded += (flags & H5Z_FLAG_REVERSE) != 0;
    return bytes;
}

static hsize_t product(const hsize_t *sides)
{
    hsize_t result = 1;
    for (int i = 0; i < dimensions; i++)
        result *= sides[i];
    return result;
}

static hid_t create(hid_t file, hid_t space, hid_t dapl)
{
    hsize_t chunk[MOST_NUMBERS], limits[MOST_NUMBERS];
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);

    if (numbers("chunk", "", chunk)) {
        for (int i = 0; i < dimensions; i++)
            limits[i] = chunk[i] > shape[i] ? H5S_UNLIMITED : shape[i];
        REQUIRE(H5Sset_extent_simple(space, dimensions, shape, limits) >= 0);
        REQUIRE(H5Pset_chunk(dcpl, dimensions, chunk) >= 0);
    }
    if (is_set_to("filter", "count"))
        REQUIRE(H5Pset_filter(dcpl, COUNTING_FILTER, H5Z_FLAG_MANDATORY, 0, NULL) >= 0);
    hid_t dataset = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, dapl);
    REQUIRE(dataset >= 0);
    CLOSE(dcpl);
    return dataset;
}

static hid_t memory_space(void)
{
    if (is_set_to("memory", "block"))
        return H5S_BLOCK;
    if (is_set_to("memory", "flat"))
        return H5Screate_simple(1, (hsize_t[]){product(box)}, NULL);
    return H5Screate_simple(dimensions, box, NULL);
}

static int advance(hsize_t *at)
{
    for (int i = dimensions; i-- > 0; at[i] = 0)
        if ((at[i] += step[i]) + box[i] <= shape[i])
            return 1;
    return 0;
}

int main(int argc, char **argv)
{
    hsize_t cache[MOST_NUMBERS] = {521, 1 << 20}, at[MOST_NUMBERS] = {0};
    int rank = 0, ranks = 1, turn = 0;

    settings = argv + (argc > 0);
    dimensions = numbers("shape", "", shape);
    numbers("box", "", box);
    numbers(setting("step", NULL) ? "step" : "box", "", step);
    numbers("cache", "", cache);
#ifdef H5_HAVE_PARALLEL
    if (setting("ranks", NULL)) {
        MPI_Init(NULL, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
#endif
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS), dapl = H5Pcreate(H5P_DATASET_ACCESS);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
#ifdef H5_HAVE_PARALLEL
    if (setting("ranks", NULL))
        H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    if (is_set_to("ranks", "collective"))
        H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
#endif
    H5Pset_chunk_cache(dapl, cache[0], cache[1], 0.75);
    H5Zregister(&(H5Z_class2_t){H5Z_CLASS_T_VERS, COUNTING_FILTER, 1, 1, "count", NULL, NULL,
                                count_decoding});
    int writes = is_set_to("direction", "write");
    double *data = calloc(product(writes ? box : shape), sizeof *data);
    hid_t file = H5Fcreate("walk.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t space = H5Screate_simple(dimensions, shape, NULL), memory = memory_space();
    hid_t dataset = create(file, space, dapl);
    if (!writes) {
        REQUIRE(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, dxpl, data) >= 0);
        CLOSE(dataset);
        dataset = H5Dopen2(file, "x", dapl);
    }
    for (int passes = (int)strtol(setting("passes", "1"), NULL, 10); passes > 0;
         passes -= !advance(at)) {
        if (turn++ % ranks != rank)
            continue;
        if (setting("reopen", NULL)) {
            CLOSE(dataset);
            if (is_set_to("reopen", "file")) {
                CLOSE(file);
                file = H5Fopen("walk.h5", writes ? H5F_ACC_RDWR : H5F_ACC_RDONLY, fapl);
            }
            dataset = H5Dopen2(file, "x", dapl);
        }
        H5Sselect_hyperslab(space, H5S_SELECT_SET, at, NULL, box, NULL);
        if (writes)
            REQUIRE(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, space, dxpl, data) >= 0);
        else
            REQUIRE(H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, dxpl, data) >= 0);
    }
    CLOSE(dataset);
    close_space(memory);
    CLOSE(space, file, dxpl, dapl, fapl);
    free(data);
    printf("%ld\n", decoded);
#ifdef H5_HAVE_PARALLEL
    if (setting("ranks", NULL))
        MPI_Finalize();
#endif
    return 0;
}
