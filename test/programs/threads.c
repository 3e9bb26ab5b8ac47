/* Threads that write, make findings, ask the API and fork, all at once. With `mpi` they do so while
 * a shared file is open, so that the watchdog runs too. Prints the writes and the findings. */
#define _POSIX_C_SOURCE 200809L
#include <h5san.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    THREADS = 4,
    ROUNDS = 150
};

static hid_t dataset;
static atomic_int callbacks;

static void count(const h5san_finding_t *finding, void *context)
{
    (void)finding, (void)context;
    callbacks++;
}

static void *work(void *unused)
{
    static const int values[16];
    hid_t larger = H5Screate_simple(1, (hsize_t[]){16}, NULL);
    h5san_transfer_t last;

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        H5Dwrite(dataset, H5T_NATIVE_INT, larger, larger, H5P_DEFAULT, values);
        h5san_last_transfer(dataset, &last);
        h5san_finding_count(NULL, H5SAN_NOTE);
        h5san_set_callback(count, NULL);
        nanosleep(&(struct timespec){0, 10000000}, NULL);
    }
    H5Sclose(larger);
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    h5san_totals_t totals;
    char name[32];

    snprintf(name, sizeof name, "threads-%d.h5", (int)getpid());
    hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    dataset = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    h5san_set_callback(count, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 5; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        waitpid(child, NULL, 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    h5san_totals(dataset, &totals);
    printf("%d writes, %d findings\n", (int)totals.writes, callbacks);
    H5Dclose(dataset);
    H5Sclose(space);
    H5Fclose(file);
}

int main(int argc, char **argv)
{
#ifdef H5_HAVE_PARALLEL
    if (argc > 1) {
        int provided;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
        hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
        H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
        hid_t shared = H5Fcreate("shared.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
        run_threads();
        H5Fclose(shared);
        H5Pclose(fapl);
        return MPI_Finalize();
    }
#endif
    (void)argc, (void)argv;
    run_threads();
    return 0;
}
