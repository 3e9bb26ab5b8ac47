/* Passes bad ids to HDF5. The argument names the scenario. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <hdf5.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULTS H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT

static hid_t file, space, x;
static int value;

static void start(hid_t access)
{
    file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access); /* file */
    space = H5Screate(H5S_SCALAR);                                /* space */
    x = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, DEFAULTS);   /* x */
}

static void stop(void)
{
    H5Dclose(x);
    H5Sclose(space);
    H5Fclose(file);
}

static void every_kind(void)
{
    start(H5P_DEFAULT);
    hid_t group = H5Gcreate2(file, "g", DEFAULTS);
    hid_t units = H5Acreate2(x, "units", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT);
    hid_t type = H5Tcopy(H5T_NATIVE_INT), stored = H5Tcopy(type);
    hid_t list = H5Pcreate(H5P_DATASET_CREATE), events = H5EScreate();
    hid_t asked = H5Dget_space(x); /* asked */
    H5Tcommit2(file, "t", stored, DEFAULTS);
    H5Gclose(group);
    H5Aclose(units);
    H5Tclose(type); /* type closed */
    H5Tclose(stored);
    H5Pclose(list);
    H5ESclose(events);
    H5Sclose(asked); /* asked closed */
    H5Gclose(group);
    H5Aread(units, H5T_NATIVE_INT, &value);
    H5Dread(x, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
    H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, asked, H5P_DEFAULT, &value);
    H5Dcreate2(file, "y", H5T_NATIVE_INT, asked, DEFAULTS);
    H5Tget_size(stored);
    H5Pset_deflate(list, 1);
    H5ESclose(events);
    H5Dwrite(x, space, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
    H5Sget_simple_extent_ndims((int)space);
    stop();
    H5Fflush(file, H5F_SCOPE_LOCAL);
}

static void references(void)
{
    start(H5P_DEFAULT);
    H5Iinc_ref(space);
    H5Sclose(space);
    H5Idec_ref(space); /* last reference */
    stop();
}

static void strong_close(void)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    start(access);
    H5Fclose(file); /* strong */
    H5Dclose(x);
}

static void wrong_close(void)
{
    start(H5P_DEFAULT);
    H5Dclose(x);
    H5Gclose(file);
}

static void failed_result(void)
{
    H5open();
    file = H5Fopen("missing.h5", H5F_ACC_RDONLY, H5P_DEFAULT); /* missing */
    x = H5Dopen2(file, "x", H5P_DEFAULT);
    H5Dread(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
    H5Dclose(x);
    H5Fclose(file);
}

static void leak_before_h5close(void)
{
    start(H5P_DEFAULT);
    H5close();
}

#ifdef H5_HAVE_PARALLEL
static void finalized(void)
{
    MPI_Init(NULL, NULL);
    start(H5P_DEFAULT);
    MPI_Finalize(); /* finalize */
    stop();
}
#endif

static void *churn(void *unused)
{
    herr_t (*unseen_close)(hid_t);

    *(void **)&unseen_close = dlsym(RTLD_DEFAULT, "H5Tclose");

    for (int i = 0; i < 10000; i++) {
        H5Sclose(H5Screate(H5S_SCALAR));
        unseen_close(H5Dget_type(x));
    }
    return unused;
}

static void long_run(void)
{
    start(H5P_DEFAULT);
    hid_t early = H5Screate(H5S_NULL);
    H5Sclose(early);
    churn(NULL);
    long before = (long)mallinfo2().uordblks;
    for (int i = 0; i < 5; i++)
        churn(NULL);
    printf("%ld\n", (long)mallinfo2().uordblks - before);
    H5Sclose(early);
    H5Sclose(space); /* old space closed */
    stop();
}

#ifdef H5_HAVE_THREADSAFE
static void *close_x(void *unused)
{
    H5Dclose(x); /* in thread */
    return unused;
}

static void threads(void)
{
    pthread_t workers[2];

    start(H5P_DEFAULT);
    for (int i = 0; i < 2; i++)
        pthread_create(&workers[i], NULL, churn, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(workers[i], NULL);
    pthread_create(workers, NULL, close_x, NULL);
    pthread_join(workers[0], NULL);
    stop();
}
#endif

static void forked(void)
{
    start(H5P_DEFAULT);
    stop();
    if (!fork())
        _exit(H5Sclose(space) >= 0);
    wait(NULL);
}

static void leaks(void)
{
    H5open();
    for (int i = 0; i < 1000; i++) {
        hid_t one = H5Screate(H5S_SCALAR); /* few */
        H5Sclose(H5Scopy(one));
        for (int j = 0; j < 3; j++)
            H5Scopy(one); /* many */
    }
}

int main(int count, char **arguments)
{
#define SCENARIO(name)                                                                             \
    if (count > 1 && !strcmp(arguments[1], #name))                                                 \
    name()
    SCENARIO(every_kind);
    SCENARIO(references);
    SCENARIO(strong_close);
    SCENARIO(wrong_close);
    SCENARIO(failed_result);
    SCENARIO(leak_before_h5close);
    SCENARIO(long_run);
    SCENARIO(forked);
    SCENARIO(leaks);
#ifdef H5_HAVE_PARALLEL
    SCENARIO(finalized);
#endif
#ifdef H5_HAVE_THREADSAFE
    SCENARIO(threads);
#endif
    return 0;
}
