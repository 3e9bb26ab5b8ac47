/* Makes one transfer to /grid, as settings.h describes, with call=<function>, layout=<layout>,
 * shape=<shape>|scalar|null and, for a direct chunk, chunk=<offset>. A _multi call also moves all
 * of /before and /neighbour. Prints the verdict, whether any byte changed, and the deepest error.
 */
#include "scenario.h"
#include "settings.h"
#include "verdict.h"

static int values[1024];

static uint64_t digest(hid_t file)
{
    REQUIRE(H5Fflush(file, H5F_SCOPE_LOCAL) >= 0);
    FILE *stream = fopen("out.h5", "rb");
    REQUIRE(stream != NULL);
    uint64_t hash = 0;
    for (int byte; (byte = getc(stream)) != EOF;)
        hash = hash * 1000003 + (uint64_t)byte;
    fclose(stream);
    for (size_t i = 0; i < LENGTH(values); i++)
        hash = hash * 1000003 + (uint64_t)values[i];
    return hash;
}

static hid_t create_grid(hid_t file)
{
    if (is_set_to("shape", "null")) {
        hid_t null = H5Screate(H5S_NULL);
        hid_t grid =
            H5Dcreate2(file, "grid", H5T_NATIVE_INT, null, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        CLOSE(null);
        return grid;
    }
    hsize_t shape[MOST_NUMBERS];
    int rank = is_set_to("shape", "scalar") ? 0 : numbers("shape", "", shape);
    hid_t grid = create_dataset(file, "grid", H5T_NATIVE_INT, layout_setting(), rank, shape);
    count_into(grid, 1);
    return grid;
}

static herr_t transfer(hid_t *datasets, hid_t memory, hid_t space, hid_t dxpl, hid_t events)
{
    hid_t grid = datasets[1], type = H5T_NATIVE_INT, types[] = {type, type, type};
    hid_t memories[] = {H5S_ALL, memory, H5S_ALL}, spaces[] = {H5S_ALL, space, H5S_ALL};
    void *buffers[] = {values + 800, values, values + 900};
    hsize_t chunk[MOST_NUMBERS];
    size_t chunk_size = sizeof(int) << numbers("chunk", "", chunk);

    if (is_set_to("call", "H5Dread"))
        return H5Dread(grid, type, memory, space, dxpl, values);
    if (is_set_to("call", "H5Dread_async"))
        return H5Dread_async(grid, type, memory, space, dxpl, values, events);
    if (is_set_to("call", "H5Dwrite_async"))
        return H5Dwrite_async(grid, type, memory, space, dxpl, values, events);
    if (is_set_to("call", "H5Dread_multi"))
        return H5Dread_multi(3, datasets, types, memories, spaces, dxpl, buffers);
    if (is_set_to("call", "H5Dwrite_multi"))
        return H5Dwrite_multi(3, datasets, types, memories, spaces, dxpl, (void *)buffers);
    if (is_set_to("call", "H5Dread_chunk"))
        return read_chunk(grid, chunk, values, chunk_size);
    if (is_set_to("call", "H5Dwrite_chunk"))
        return H5Dwrite_chunk(grid, dxpl, 0, chunk, chunk_size, values);
    return H5Dwrite(grid, type, memory, space, dxpl, values);
}

int main(int argc, char **argv)
{
    (void)argc;
    settings = argv + 1;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = create_file("out.h5", H5P_DEFAULT), datasets[3];
    datasets[0] = create_series(file, "before", H5D_CONTIGUOUS, 8);
    datasets[1] = create_grid(file);
    datasets[2] = create_series(file, "neighbour", H5D_CONTIGUOUS, 64);
    hid_t events = H5EScreate(), dxpl = H5P_DEFAULT;
    if (is_set_to("file", "plist") || is_set_to("own_list", "1"))
        dxpl = H5Pcreate(H5P_DATASET_XFER);
    hid_t space = space_setting("file", H5S_ALL, dxpl);
    hid_t memory = space_setting("memory", H5S_BLOCK, dxpl);
    memset(values, 0x55, sizeof values);

    uint64_t before = digest(file);
    struct verdict verdict = judge(transfer(datasets, memory, space, dxpl, events));
    /* Closing writes out what HDF5 still holds in a dataset's own buffers. */
    CLOSE(datasets[0], datasets[1], datasets[2]);
    printf("%s %s\n%s\n", verdict.word, digest(file) == before ? "untouched" : "moved",
           verdict.deepest);

    close_space(memory);
    close_space(space);
    if (dxpl != H5P_DEFAULT)
        CLOSE(dxpl);
    CLOSE(events, file);
    return 0;
}
