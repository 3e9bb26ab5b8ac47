/* Two ranks write collectively, then with a conversion on rank 1 that breaks it. Each prints what
 * h5san.h says. The argument is the file's options. */
#include "scenario.h"

#include <h5san.h>

static int rank;

static void print_mode(const char *label, const h5san_mode_t *mode)
{
    printf("%s on %d: %d %s; %u %s; %u %s\n", label, rank, mode->io_mode, mode->io_mode_name,
           mode->local_cause, mode->local_cause_name, mode->global_cause, mode->global_cause_name);
    fflush(stdout);
}

static void write_half(const char *label, hid_t dataset, hid_t type, hid_t dxpl)
{
    hid_t half = select_range(8, 4 * (hsize_t)rank, 4);
    REQUIRE(H5Dwrite(dataset, type, H5S_BLOCK, half, dxpl, (int[4]){0}) >= 0);
    h5san_transfer_t last;
    REQUIRE(h5san_last_transfer(dataset, &last) == 1 && last.bytes == 16);
    print_mode(label, &last.mode);
    CLOSE(half);
}

int main(int argc, char **argv)
{
    rank = start_mpi();
    hid_t fapl = shared_access(), dxpl = collective_list();
    REQUIRE(h5san_set_fapl(fapl, argc > 1 ? argv[1] : NULL) >= 0);
    hid_t file = create_file("out.h5", fapl);
    hid_t x = create_dataset(file, "x", H5T_NATIVE_INT, H5D_CONTIGUOUS, 1, SIZES(8));
    H5Pset_selection_io(dxpl, H5D_SELECTION_IO_MODE_OFF);
    write_half("plain", x, H5T_NATIVE_INT, dxpl);
    write_half("converted", x, rank ? H5T_NATIVE_FLOAT : H5T_NATIVE_INT, dxpl);

    h5san_totals_t totals;
    REQUIRE(h5san_totals(x, &totals) >= 0);
    print_mode("totals", &totals.mode);
    printf("collective on %d: %d of %d\n", rank, (int)totals.collective, (int)totals.writes);
    fflush(stdout);
    CLOSE(x, file, dxpl, fapl);
    MPI_Finalize();
    return 0;
}
