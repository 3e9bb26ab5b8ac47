/* Carries out its arguments in order, on a dataset /values of 4 integers in a file in memory.
 *
 *   good    writes 4 values              echo    copies stdin to stdout
 *   over    writes 8, past the end       exit=N  ends with status N
 *   wide    writes to the wrong cells    wait    prints "ready", then the signal that comes
 *   async   writes with H5Dwrite_async   kill    ends by SIGKILL
 *   paths   prints HDF5's plugin folders
 */
#define _POSIX_C_SOURCE 200809L
#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int values[8] = {1, 2, 3, 4, 5, 6, 7, 8};

static hid_t create(hid_t file, const char *name, int rank, const hsize_t *shape)
{
    hid_t space = H5Screate_simple(rank, shape, NULL);
    hid_t dataset =
        H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    H5Sclose(space);
    return dataset;
}

static void write_through(hid_t dataset, int rank, const hsize_t *shape)
{
    hid_t space = H5Screate_simple(rank, shape, NULL);
    herr_t status = H5Dwrite(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values);

    puts(status < 0 ? "failed" : "written");
    H5Sclose(space);
}

static void write_async(hid_t dataset)
{
    hid_t events = H5EScreate();

    H5Dwrite_async(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values, events);
    H5ESclose(events);
}

static void print_plugin_folders(void)
{
    char folder[4096];
    unsigned count = 0;

    H5PLsize(&count);
    for (unsigned i = 0; i < count; i++)
        if (H5PLget(i, folder, sizeof folder) > 0)
            puts(folder);
}

static void wait_for_signal(void)
{
    sigset_t all;
    int received = 0;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    puts("ready");
    fflush(stdout);
    sigwait(&all, &received);
    printf("signal %d\n", received);
}

static void echo(void)
{
    for (int byte; (byte = getchar()) != EOF;)
        putchar(byte);
}

int main(int argc, char **argv)
{
    int status = 0;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5Pset_fapl_core(access, 4096, false);
    hid_t file = H5Fcreate("probe.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t dataset = create(file, "values", 1, (hsize_t[]){4});
    hid_t grid = create(file, "grid", 2, (hsize_t[]){4, 2});
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "good") == 0)
            write_through(dataset, 1, (hsize_t[]){4});
        else if (strcmp(argv[i], "over") == 0)
            write_through(dataset, 1, (hsize_t[]){8});
        else if (strcmp(argv[i], "wide") == 0)
            write_through(grid, 2, (hsize_t[]){2, 1});
        else if (strcmp(argv[i], "async") == 0)
            write_async(dataset);
        else if (strcmp(argv[i], "paths") == 0)
            print_plugin_folders();
        else if (strcmp(argv[i], "echo") == 0)
            echo();
        else if (strcmp(argv[i], "wait") == 0)
            wait_for_signal();
        else if (strcmp(argv[i], "kill") == 0)
            raise(SIGKILL);
        else if (strncmp(argv[i], "exit=", 5) == 0)
            status = (int)strtol(argv[i] + 5, NULL, 10);
        else
            abort();
    }
    H5Dclose(grid);
    H5Dclose(dataset);
    H5Fclose(file);
    H5Pclose(access);
    return status;
}
