/* An MPI job that shares job.h5 and acts out its arguments in order.
 *
 * `ACTION` is for every rank, `N:ACTION` for rank N and `^N:ACTION` for the others. Tests find a
 * call's line by the comment at its end. */
#include "../scenario.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    SHARE = 4
};

static int rank, size;
static hid_t file, dataset;
static const char *argument;

static void start(void)
{
    rank = start_mpi();
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static void create(const char *name, hid_t access)
{
    file = create_file(name, access);
    dataset = create_dataset(file, "data", H5T_NATIVE_INT, H5D_CONTIGUOUS, 1, SIZES(SHARE * size));
    H5Pclose(access);
}

static void open_file(void)
{
    create(*argument ? argument : "job.h5", shared_access());
}

static void open_alone(void)
{
    char name[32];
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    snprintf(name, sizeof name, "alone-%d.h5", rank);
    H5Pset_fapl_mpio(access, MPI_COMM_SELF, MPI_INFO_NULL);
    create(name, access);
}

static void fail_to_open(void)
{
    hid_t access = shared_access();

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    REQUIRE(H5Fopen("absent.h5", H5F_ACC_RDONLY, access) < 0);
    H5Pclose(access);
}

static void close_file(void)
{
    H5Dclose(dataset);
    H5Fclose(file); /* close */
}

static herr_t write_at(hsize_t first, hid_t type, hid_t list)
{
    const union {
        double reals[SHARE];
        int integers[SHARE];
    } values = {{0.5, 1e30}};
    hid_t memory = select_range(SHARE, 0, SHARE);
    hid_t space = select_range(SHARE * (size + 1), first, SHARE);
    herr_t status = H5Dwrite(dataset, type, memory, space, list, &values); /* write */

    CLOSE(memory, space, list);
    return status;
}

static void write_together(void)
{
    REQUIRE(write_at(SHARE * rank, H5T_NATIVE_INT, collective_list()) >= 0);
}

static void write_alone(void)
{
    REQUIRE(write_at(SHARE * rank, H5T_NATIVE_INT, H5Pcreate(H5P_DATASET_XFER)) >= 0);
}

static void overrun(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    REQUIRE(write_at(SHARE * size, H5T_NATIVE_INT, H5Pcreate(H5P_DATASET_XFER)) < 0);
}

static void write_freed(void)
{
    int *volatile values = calloc(SHARE * size, sizeof(int));

    free(values);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
    H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
}

static void die(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (strcmp(argument, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(argument, "segfault") == 0)
        raise(SIGSEGV);
    if (strcmp(argument, "wait") == 0)
        sleep(60);
    if (strcmp(argument, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    _exit(9);
}

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void await_file(const char *name)
{
    while (access(name, F_OK) != 0)
        nanosleep(&(struct timespec){0, 20000000}, NULL);
}

/* With a barrier, a rank could be killed before it has left that, and be reported there. */
static void meet_without_mpi(void)
{
    char name[32];

    snprintf(name, sizeof name, "arrived-%d", rank);
    REQUIRE(close(creat(name, 0600)) == 0);
    for (int other = 0; other < size; other++) {
        snprintf(name, sizeof name, "arrived-%d", other);
        await_file(name);
    }
}

/* No rank dies, and has the others killed, before all are inside the call. */
static H5T_conv_ret_t die_converting(H5T_conv_except_t kind, hid_t from, hid_t to, void *source,
                                     void *target, void *data)
{
    (void)kind, (void)from, (void)to, (void)source, (void)target, (void)data;
    meet_without_mpi();
    die();
    return H5T_CONV_ABORT;
}

static void die_writing(void)
{
    hid_t list = collective_list();

    H5Pset_type_conv_cb(list, die_converting, NULL);
    write_at(SHARE * rank, H5T_NATIVE_DOUBLE, list);
}

static void nap(void)
{
    long milliseconds = strtol(argument, NULL, 10);

    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

/* Waits until the test makes that file. */
static void await(void)
{
    await_file(argument);
}

static int thread_count(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    REQUIRE(tasks != NULL);
    for (const struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void print_threads(void)
{
    /* A joined thread stays listed for a moment. */
    nanosleep(&(struct timespec){0, 100000000}, NULL);
    printf("%d\n", thread_count());
}

static void ignore_term(void)
{
    signal(SIGTERM, SIG_IGN);
}

static void leave(void)
{
    MPI_Finalize();
    exit((int)strtol(argument, NULL, 10));
}

static const struct scenario actions[] = {
    {"open", open_file},  {"close", close_file},  {"write", write_together},
    {"exit", leave},      {"sleep", nap},         {"threads", print_threads},
    SCENARIO(open_alone), SCENARIO(fail_to_open), SCENARIO(write_alone),
    SCENARIO(overrun),    SCENARIO(die),          SCENARIO(die_writing),
    SCENARIO(barrier),    SCENARIO(await),        SCENARIO(ignore_term),
    SCENARIO(write_freed)};

int main(int argc, char **argv)
{
    start();
    for (int i = 1; i < argc; i++) {
        char *colon = strchr(argv[i], ':'), *equals = strchr(argv[i], '=');
        bool others = argv[i][0] == '^';
        if (colon && (strtol(argv[i] + others, NULL, 10) == rank) == others)
            continue;
        argument = equals ? equals + 1 : "";
        if (equals)
            *equals = '\0';
        REQUIRE(run_scenario(actions, LENGTH(actions), colon ? colon + 1 : argv[i]) == 0);
    }
    return MPI_Finalize();
}
