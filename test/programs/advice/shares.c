/* Each rank moves its share of a dataset in collective calls.
 *
 *   shares=<KiB for each rank>, calls=<count>, direction=read|write, layout=contiguous|chunked */
#include "../settings.h"

int main(int argc, char **argv)
{
    hsize_t shares[MOST_NUMBERS], first = 0, total = 0;
    int rank = start_mpi();

    (void)argc;
    settings = argv + 1;
    for (int i = 0, ranks = numbers("shares", "", shares); i < ranks; i++) {
        first = i == rank ? total : first;
        total += shares[i] << 10;
    }
    hsize_t calls = (hsize_t)strtol(setting("calls", "1"), NULL, 10),
            count = (shares[rank] << 10) / calls;
    char *data = calloc(count + 1, 1);
    hid_t fapl = shared_access(), dxpl = collective_list(), dcpl = H5Pcreate(H5P_DATASET_CREATE);
    if (layout_setting() == H5D_CHUNKED)
        H5Pset_chunk(dcpl, 1, SIZES(1 << 20));
    hid_t file = H5Fcreate("shares.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t space = H5Screate_simple(1, &total, NULL), memory = H5Screate_simple(1, &count, NULL);
    hid_t dataset = H5Dcreate2(file, "x", H5T_NATIVE_CHAR, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    REQUIRE(H5Fflush(file, H5F_SCOPE_LOCAL) >= 0);
    for (hsize_t call = 0; call < calls; call++, first += count) {
        H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, NULL, &count, NULL);
        if (is_set_to("direction", "read"))
            REQUIRE(H5Dread(dataset, H5T_NATIVE_CHAR, memory, space, dxpl, data) >= 0);
        else
            REQUIRE(H5Dwrite(dataset, H5T_NATIVE_CHAR, memory, space, dxpl, data) >= 0);
    }
    CLOSE(dataset, memory, space, file, dxpl, dcpl, fapl);
    free(data);
    MPI_Finalize();
    return 0;
}
