/* Writes /x, and then ends in the way that its argument names. */
#define _POSIX_C_SOURCE 200809L
#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static const double constant[64] = {1};
static const char *how;
static hid_t dataset;

static int is(const char *name)
{
    return strcmp(how, name) == 0;
}

static void read_into(const void *buffer)
{
    H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, (void *)buffer); /* read */
}

static herr_t visit(hid_t group, const char *name, const H5L_info2_t *info, void *data)
{
    (void)group, (void)name, (void)info, (void)data;
    read_into((double[64]){0});
    return raise(is("kill_in_call") ? SIGKILL : SIGABRT);
}

int main(int argc, char **argv)
{
    how = argv[argc - 1];
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    hid_t file = H5Fcreate("endings.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){64}, NULL);
    dataset = H5Dcreate2(file, "x", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, constant);
    /* Gives `h5san run` the time to notice this process. */
    nanosleep(&(struct timespec){0, 300000000}, NULL);
    if (is("crash_in_call"))
        read_into(constant);
    if (is("kill_in_call") || is("abort_in_callback"))
        H5Literate2(file, H5_INDEX_NAME, H5_ITER_INC, NULL, visit, NULL); /* iterate */
    if (is("crash_outside"))
        raise(SIGSEGV);
    if (is("kill_outside"))
        raise(SIGKILL);
    if (is("_exit"))
        _exit(0);
    if (is("probe")) {
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
        H5Dopen2(file, "absent", H5P_DEFAULT);
    }
    H5Dclose(dataset);
    H5Sclose(space);
    H5Fclose(file);
    return is("fail") ? 3 : 0;
}
