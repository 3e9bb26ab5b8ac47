/* Three ranks move 4 elements each of /x, which holds 1..12, in one collective call. Rank 1 uses
 * the dataspaces that settings.h describes; the others are right. A _multi call also moves each
 * rank's part of /y. A correct collective read follows. Each rank prints
 * "<rank> <verdict> | <its buffer> | <all of /x> | <all of /y>". */
#include "scenario.h"
#include "settings.h"
#include "verdict.h"

#include <unistd.h>

static void append(char *line, const int *values, int count)
{
    line += strlen(line);
    line += sprintf(line, " |");
    for (int i = 0; i < count; i++)
        line += sprintf(line, " %d", values[i]);
}

int main(int argc, char **argv)
{
    (void)argc;
    settings = argv + 1;
    int rank = start_mpi();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t fapl = shared_access(), dxpl = collective_list(), plain = collective_list();
    H5Pset_all_coll_metadata_ops(fapl, 1);
    hid_t file = create_file("out.h5", fapl), mine = select_range(12, 4 * (hsize_t)rank, 4);
    hid_t x = create_series(file, "x", layout_setting(), 12);
    hid_t y = create_series(file, "y", layout_setting(), 12);
    REQUIRE(H5Fflush(file, H5F_SCOPE_LOCAL) >= 0);
    MPI_Barrier(MPI_COMM_WORLD);
    hid_t space = rank == 1 ? space_setting("file", mine, dxpl) : mine;
    hid_t memory = rank == 1 ? space_setting("memory", H5S_BLOCK, dxpl) : H5S_BLOCK;
    int values[32];
    for (size_t i = 0; i < LENGTH(values); i++)
        values[i] = 100 + rank;

    herr_t status;
    hid_t type = H5T_NATIVE_INT;
    if (is_set_to("call", "H5Dread"))
        status = H5Dread(x, type, memory, space, dxpl, values);
    else if (is_set_to("call", "H5Dwrite_multi"))
        status =
            H5Dwrite_multi(2, (hid_t[]){y, x}, (hid_t[]){type, type}, (hid_t[]){H5S_BLOCK, memory},
                           (hid_t[]){mine, space}, dxpl, (const void *[]){values, values});
    else
        status = H5Dwrite(x, type, memory, space, dxpl, values);
    char line[512];
    snprintf(line, sizeof line, "%d %s", rank, judge(status).word);
    append(line, values, 4);

    REQUIRE(H5Fflush(file, H5F_SCOPE_LOCAL) >= 0);
    MPI_Barrier(MPI_COMM_WORLD);
    REQUIRE(H5Dread(x, type, H5S_ALL, H5S_ALL, plain, values) >= 0);
    append(line, values, 12);
    REQUIRE(H5Dread(y, type, H5S_ALL, H5S_ALL, plain, values) >= 0);
    append(line, values, 12);
    /* MPICH leaves stdout unbuffered, and the ranks' lines would mix. */
    dprintf(STDOUT_FILENO, "%s\n", line);

    close_space(memory);
    if (space != mine)
        close_space(space);
    CLOSE(y, x, mine, file, plain, dxpl, fapl);
    MPI_Finalize();
    return 0;
}
