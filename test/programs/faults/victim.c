/* Carries out the steps named on its command line, and prints every result. */
#define _GNU_SOURCE
#include "../scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RECORD_DESCRIPTOR = 1000,
    NOBODY = 65534
};

static hid_t file, grid;
static atomic_bool stop_reading;

static void show(const char *what, long result)
{
    printf("%s %ld\n", what, result < 0 ? -1 : result);
}

/* Unlike REQUIRE it complains on stdout, since some steps take stderr away. */
static void require(bool condition, const char *what)
{
    if (!condition) {
        printf("failed: %s (%s)\n", what, strerror(errno));
        exit(3);
    }
}

/* Unlike create_dataset it may fail, and takes NULL for an anonymous dataset. */
static hid_t create(const char *name, hid_t type, bool chunked)
{
    hid_t space = H5Screate_simple(1, (hsize_t[]){8}, (hsize_t[]){chunked ? H5S_UNLIMITED : 8});
    hid_t dcpl = timeless(H5P_DATASET_CREATE);

    if (chunked)
        H5Pset_chunk(dcpl, 1, (hsize_t[]){2});
    hid_t dataset = name ? H5Dcreate2(file, name, type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT)
                         : H5Dcreate_anon(file, type, space, dcpl, H5P_DEFAULT);
    H5Pclose(dcpl);
    H5Sclose(space);
    return dataset;
}

static herr_t write_at(hid_t dataset, hsize_t start)
{
    static const int values[4] = {1, 20, 300, 4000};
    hid_t space = select_range(start > 4 ? 12 : 8, start, 4);
    herr_t status = H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, values);
    H5Sclose(space);
    return status;
}

static void show_content(hid_t dataset)
{
    int values[12] = {0};

    show("read", H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    for (int i = 0; i < 12; i++)
        printf("%d%c", values[i], i < 11 ? ' ' : '\n');
}

static void start_hdf5(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static void open_file(void)
{
    start_hdf5();
    file = create_file("out.h5", H5P_DEFAULT);
    grid = create("grid", H5T_NATIVE_INT, false);
    show("write", write_at(grid, 0));
}

static void close_file(void)
{
    show_content(grid);
    show("close", H5Dclose(grid));
    show("close", H5Fclose(file));
}

static void overrun(void)
{
    require(write_at(grid, 6) < 0, "the overrun is refused");
}

static void transfer(void)
{
    hid_t both[2] = {create("chunks", H5T_NATIVE_INT, true), create(NULL, H5T_NATIVE_INT, false)};
    hid_t types[2] = {H5T_NATIVE_INT, H5T_NATIVE_INT}, all[2] = {H5S_ALL, H5S_ALL};
    const int values[8] = {8, 7, 6, 5, 4, 3, 2, 1};

    show("multi",
         H5Dwrite_multi(2, both, types, all, all, H5P_DEFAULT, (const void *[]){values, values}));
    show("link", H5Olink(both[1], file, "named", H5P_DEFAULT, H5P_DEFAULT));
    show("extend", H5Dset_extent(both[0], (hsize_t[]){12}));
    show("write", write_at(both[0], 8));
    for (int i = 0; i < 2; i++) {
        show_content(both[i]);
        H5Dclose(both[i]);
    }
}

static void convert(void)
{
    for (int i = 0; i < 2; i++) {
        hid_t narrow = create(i ? "narrow" : "known", H5T_NATIVE_SCHAR, false);
        show("write", write_at(narrow, 0));
        show_content(narrow);
        H5Dclose(narrow);
    }
}

static void fail_calls(void)
{
    show("open", H5Dopen2(file, "gird", H5P_DEFAULT));
    show("errors", H5Eget_num(H5E_DEFAULT));
    show("create", create("grid", H5T_NATIVE_INT, false));
    show("open", H5Fopen("absent.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    show("errors", H5Eget_num(H5E_DEFAULT));
}

static void leak(void)
{
    show("leak", H5Dget_space(grid) > 0);
    show("leak", create("leaked", H5T_NATIVE_INT, false) > 0);
}

static void probe_some(int first)
{
    char name[4000];

    for (int i = first; i < first + 15; i++) {
        snprintf(name, sizeof name, "%03900d", i);
        require(H5Dopen2(file, name, H5P_DEFAULT) < 0, "the name is absent");
    }
}

/* Lengthens the record by far more than it reserves at a time, and leaves the file as it is. Only a
 * stack's first few failures are explained, so the names are long. */
static void probe(void)
{
    probe_some(0);
    probe_some(15);
}

static void limit_file_size(void)
{
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){48 << 10, 48 << 10}) == 0, "setrlimit");
}

static void fill_disk(void)
{
    setenv("DISK_IS_FULL", "1", 1);
}

static void remove_records(void)
{
    glob_t found = {0};

    glob("records/*.h5san", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    rmdir("records");
}

/* An open record is not affected, so a child then needs a new one. Root ignores modes. */
static void protect_records(void)
{
    int status;

    chmod("records", 0555);
    fflush(stdout);
    if (fork() == 0) {
        require(geteuid() != 0 || seteuid(NOBODY) == 0, "seteuid");
        _exit(H5Lexists(file, "grid", H5P_DEFAULT) + H5Lexists(file, "gird", H5P_DEFAULT));
    }
    wait(&status);
    show("child", status);
    chmod("records", 0755);
}

static void close_stderr(void)
{
    close(STDERR_FILENO);
}

static void break_stderr(void)
{
    int ends[2];

    require(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0, "pipe");
    close(ends[0]);
    close(ends[1]);
}

static void require_file_as_stderr(void)
{
    int *descriptor;

    H5Fget_vfd_handle(file, H5P_DEFAULT, (void **)&descriptor);
    require(*descriptor == STDERR_FILENO, "the file has descriptor 2");
}

/* A file of the program's then takes the number that the record had. */
static void close_all(void)
{
    for (int descriptor = 3; descriptor <= RECORD_DESCRIPTOR; descriptor++)
        close(descriptor);
    require(dup2(open("mine", O_RDWR | O_CREAT, 0666), RECORD_DESCRIPTOR) >= 0, "dup2");
    require(dup2(RECORD_DESCRIPTOR, RECORD_DESCRIPTOR + 1) >= 0, "dup2 over the trace's");
}

static void use_all_descriptors(void)
{
    require(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0, "setrlimit");
    while (dup(STDOUT_FILENO) >= 0)
        continue;
}

static void free_one_descriptor(void)
{
    close(10);
}

static void *keep_reading(void *unused)
{
    int values[8];

    while (!stop_reading)
        H5Dread(grid, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    return unused;
}

/* HDF5's own lock may be held in the child, but a second fork needs only h5san's. */
static void fork_beside_a_thread(void)
{
    pthread_t thread;
    int status;

    pthread_create(&thread, NULL, keep_reading, NULL);
    for (int i = 0; i < 50; i++) {
        if (fork() == 0) {
            alarm(60);
            _exit(fork() > 0 && wait(NULL) < 0);
        }
        require(wait(&status) > 0 && status == 0, "the child ends well");
    }
    stop_reading = true;
    pthread_join(thread, NULL);
}

static void list_descriptors_after_exec(void)
{
    fflush(stdout);
    execlp("ls", "ls", "-l", "/proc/self/fd/", (char *)NULL);
}

/* Puts a link, a dangling link and a file under the first names that the record would take. */
static void take_record_names(void)
{
    char host[256] = "", names[3][400];

    gethostname(host, sizeof host - 1);
    for (int i = 0; i < 3; i++)
        snprintf(names[i], sizeof names[i], "records/%s-%d-%d.h5san", host, (int)getpid(), i);
    require(symlink("../precious", names[0]) == 0 && symlink("../absent", names[1]) == 0 &&
                link("precious", names[2]) == 0,
            "link");
}

int main(int argc, char **argv)
{
    static const struct scenario steps[] = {
        SCENARIO(start_hdf5),
        SCENARIO(open_file),
        SCENARIO(close_file),
        SCENARIO(overrun),
        SCENARIO(transfer),
        SCENARIO(convert),
        SCENARIO(fail_calls),
        SCENARIO(leak),
        SCENARIO(probe),
        SCENARIO(limit_file_size),
        SCENARIO(fill_disk),
        SCENARIO(remove_records),
        SCENARIO(protect_records),
        SCENARIO(close_stderr),
        SCENARIO(break_stderr),
        SCENARIO(require_file_as_stderr),
        SCENARIO(close_all),
        SCENARIO(use_all_descriptors),
        SCENARIO(free_one_descriptor),
        SCENARIO(fork_beside_a_thread),
        SCENARIO(list_descriptors_after_exec),
        SCENARIO(take_record_names),
    };
    for (int i = 1; i < argc; i++)
        require(run_scenario(steps, LENGTH(steps), argv[i]) == 0, argv[i]);
    return 0;
}
