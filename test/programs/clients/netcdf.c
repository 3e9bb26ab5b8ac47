/* Appends three records to a compressed netCDF-4 variable, then reopens the file and reads them. */
#include <stdio.h>
#include <stdlib.h>

/* Lint compiles this file against an HDF5 that has no netCDF beside it. */
#if __has_include(<netcdf.h>)
#include <netcdf.h>

static void require(int status)
{
    if (status != NC_NOERR) {
        fprintf(stderr, "%s\n", nc_strerror(status));
        exit(EXIT_FAILURE);
    }
}

static void save_records(void)
{
    int file, variable, dimensions[2];

    require(nc_create("data.nc", NC_NETCDF4, &file));
    require(nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]));
    require(nc_def_dim(file, "station", 2, &dimensions[1]));
    require(nc_def_var(file, "level", NC_INT, 2, dimensions, &variable));
    require(nc_def_var_deflate(file, variable, 1, 1, 4));
    require(nc_put_att_text(file, variable, "units", 2, "mm"));
    for (int step = 0; step < 3; step++) {
        const size_t start[2] = {(size_t)step, 0}, count[2] = {1, 2};
        require(nc_put_vara_int(file, variable, start, count, (int[]){step, 10 * step}));
    }
    require(nc_close(file));
}

int main(void)
{
    int file, variable, stored[6];

    save_records();
    require(nc_open("data.nc", NC_NOWRITE, &file));
    require(nc_inq_varid(file, "level", &variable));
    require(nc_get_var_int(file, variable, stored));
    for (int i = 0; i < 6; i++)
        printf(" %d", stored[i]);
    putchar('\n');
    require(nc_close(file));
    return 0;
}
#endif
