/* Two ranks write and read in many modes, from one pair of call sites and through one transfer
 * list. After each call a rank prints what HDF5 itself says of it:
 * "<dataset> <direction> <rank> <mode> <local cause> <global cause> <no selection I/O cause>". */
#include "scenario.h"

static int rank;
static hid_t file, dxpl;

static void print_mode(const char *name, const char *direction)
{
    H5D_mpio_actual_io_mode_t mode;
    uint32_t local, global, selection;
    H5Pget_mpio_actual_io_mode(dxpl, &mode);
    H5Pget_mpio_no_collective_cause(dxpl, &local, &global);
    H5Pget_no_selection_io_cause(dxpl, &selection);
    printf("%s %s %d %d %u %u %u\n", name, direction, rank, mode, local, global, selection);
    fflush(stdout);
}

static void exchange(const char *name, H5D_layout_t layout, hid_t type, hsize_t count, hid_t list)
{
    static unsigned char values[4 * sizeof(double)];
    hid_t dataset = H5Lexists(file, name, H5P_DEFAULT) > 0
                        ? H5Dopen2(file, name, H5P_DEFAULT)
                        : create_dataset(file, name, H5T_NATIVE_DOUBLE, layout, 1, SIZES(8));
    hid_t part = select_range(8, layout == H5D_COMPACT ? 0 : 4 * (hsize_t)rank, count);
    REQUIRE(H5Dwrite(dataset, type, H5S_BLOCK, part, list, values) >= 0);
    if (list == dxpl)
        print_mode(name, "write");
    REQUIRE(H5Dread(dataset, type, H5S_BLOCK, part, list, values) >= 0);
    if (list == dxpl)
        print_mode(name, "read");
    CLOSE(part, dataset);
}

int main(void)
{
    rank = start_mpi();
    hid_t fapl = shared_access(), same = H5T_NATIVE_DOUBLE;
    dxpl = collective_list();
    file = create_file("out.h5", fapl);
    exchange("/contiguous", H5D_CONTIGUOUS, same, 4, dxpl);
    exchange("/compact", H5D_COMPACT, same, 4, dxpl);
    exchange("/chunked", H5D_CHUNKED, same, 4, dxpl);
    exchange("/default_list", H5D_CONTIGUOUS, same, 4, H5P_DEFAULT);
    exchange("/rank_1_empty", H5D_CONTIGUOUS, same, rank ? 0 : 4, dxpl);
    exchange("/small_conversion", H5D_CONTIGUOUS, H5T_NATIVE_FLOAT, 4, dxpl);
    H5Pset_selection_io(dxpl, H5D_SELECTION_IO_MODE_OFF);
    exchange("/rank_1_converts", H5D_CONTIGUOUS, rank ? H5T_NATIVE_FLOAT : same, 4, dxpl);
    for (int i = 0; i < 5; i++) {
        H5Pset_dxpl_mpio(dxpl, i % 2 ? H5FD_MPIO_INDEPENDENT : H5FD_MPIO_COLLECTIVE);
        exchange("/alternating", H5D_CONTIGUOUS, same, 4, dxpl);
    }
    H5Pset_data_transform(dxpl, "2*x");
    exchange("/transformed", H5D_CONTIGUOUS, same, 4, dxpl);
    CLOSE(file, dxpl, fapl);
    MPI_Finalize();
    return 0;
}
