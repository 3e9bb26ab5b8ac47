/* Calls for a trace to show.
 *
 *     traced WRITES [kill | threads | fork]
 *
 * It writes 16 bytes to /a that many times, and makes a few other calls. `kill` then dies within
 * H5Literate2, `threads` has a second thread read /b, and `fork` forks within H5Literate2. */
#define _GNU_SOURCE
#include <hdf5.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int values[4];
static hid_t b;
static pid_t child = -1;

static void *read_b(void *unused)
{
    H5Dread(b, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    return unused;
}

static herr_t visit(hid_t group, const char *name, const H5L_info2_t *info, void *ending)
{
    (void)group, (void)name, (void)info;
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "fork") == 0 && (child = fork()) == 0)
        read_b(NULL);
    return 1;
}

static void write_a(hid_t a)
{
    H5Dwrite(a, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); /* write */
}

int main(int argc, char **argv)
{
    char *ending = argc > 2 ? argv[2] : "";
    pthread_t thread;
    hid_t file = H5Fcreate("traced.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL), all[] = {H5S_ALL, H5S_ALL};
    hid_t a = H5Dcreate2(file, "a", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t units = H5Acreate2(a, "units", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT);

    b = H5Dcreate2(file, "b", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(units, H5T_NATIVE_INT, values);
    H5Aclose(units);
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        write_a(a); /* loop */
    H5Dwrite_multi(2, (hid_t[]){b, a}, (hid_t[]){H5T_NATIVE_INT, H5T_NATIVE_INT}, all, all,
                   H5P_DEFAULT, (const void *[]){values, values});
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5Gopen2(file, "absent", H5P_DEFAULT);
    H5Fflush(file, H5F_SCOPE_LOCAL);
    if (strcmp(ending, "threads") == 0 && pthread_create(&thread, NULL, read_b, NULL) == 0)
        pthread_join(thread, NULL);
    H5Literate2(file, H5_INDEX_NAME, H5_ITER_INC, NULL, visit, ending); /* iterate */
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
    H5Dclose(a);
    H5Dclose(b);
    H5Sclose(space);
    return H5Fclose(file) < 0;
}
