/* Probes with more than one thread, process or life of the library. */
#include "probe.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t start_child(void)
{
    fflush(stdout);
    pid_t child = fork();
    REQUIRE(child >= 0);
    return child;
}

static void await_child(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void forked_children(void)
{
    write_series_file("a.h5", H5D_CHUNKED, 4);
    const char *names[] = {"exit.h5", "_exit.h5"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        pid_t child = start_child();
        if (child == 0) {
            write_series_file(names[i], H5D_CONTIGUOUS, 5);
            FAILS(H5Fopen("missing.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
            fflush(stdout);
            (i == 0 ? exit : _exit)(0);
        }
        await_child(child);
        hid_t file = MUST_ID(H5Fopen(names[i], H5F_ACC_RDONLY, H5P_DEFAULT));
        show_path(file, "x");
        CLOSE(file);
    }
}

static void fork_with_a_file_open(void)
{
    write_series_file("a.h5", H5D_CHUNKED, 4);
    hid_t file = MUST_ID(H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    hid_t dataset = MUST_ID(H5Dopen2(file, "x", H5P_DEFAULT));
    show(dataset);
    pid_t child = start_child();
    if (child == 0)
        exit(0);
    await_child(child);
    show(dataset);
    CLOSE(dataset, file);
}

static void hand_over(int to, int from)
{
    char token = 0;
    fflush(stdout);
    REQUIRE(to < 0 || write(to, &token, 1) == 1);
    REQUIRE(from < 0 || read(from, &token, 1) == 1);
}

static void follow_writer(int to_writer, int from_writer)
{
    hand_over(-1, from_writer);
    hid_t file = MUST_ID(H5Fopen("a.h5", H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, H5P_DEFAULT));
    hid_t dataset = MUST_ID(H5Dopen2(file, "x", H5P_DEFAULT));
    hid_t second = MUST_ID(H5Oopen(file, "x", H5P_DEFAULT));
    show(dataset);
    show(second);
    MUST(H5Oclose(second));
    for (hsize_t length = 8; length <= 16; length += 4) {
        hand_over(to_writer, from_writer);
        MUST(length == 12 ? H5Orefresh(dataset) : H5Drefresh(dataset));
        /* A dataspace made by hand, so that nothing but the refresh tells of the new extent. */
        hid_t tail = select_range(length, length - 4, 4);
        int values[4];
        MUST(H5Dread(dataset, H5T_NATIVE_INT, H5S_BLOCK, tail, H5P_DEFAULT, values));
        print_values(values, 4);
        CLOSE(tail);
    }
    CLOSE(dataset, file);
    hand_over(to_writer, -1);
}

static void swmr_reader_follows_writer(void)
{
    int to_reader[2], to_writer[2];
    REQUIRE(pipe(to_reader) == 0 && pipe(to_writer) == 0);
    pid_t reader = start_child();
    close(reader ? to_writer[1] : to_reader[1]);
    if (reader == 0) {
        follow_writer(to_writer[1], to_reader[0]);
        exit(0);
    }
    hid_t fapl = latest_format(), file = create_file("a.h5", fapl);
    hid_t dataset = create_series(file, "x", H5D_CHUNKED, 4), group = create_group(file, "g");
    MUST(H5Fstart_swmr_write(file));
    FAILS(H5Fstart_swmr_write(file));
    for (hsize_t length = 8; length <= 16; length += 4) {
        hand_over(to_reader[1], to_writer[0]);
        MUST(H5Dset_extent(dataset, &length));
        count_into(dataset, (int)length);
        MUST(H5Dflush(dataset));
    }
    hand_over(to_reader[1], to_writer[0]);
    await_child(reader);
    MUST(H5Grefresh(group));
    show(dataset);
    CLOSE(group, dataset, file, fapl);
}

static void calls_after_h5close(void)
{
    for (hsize_t length = 2; length <= 6; length += 2) {
        write_series_file("a.h5", H5D_CHUNKED, length);
        hid_t file = MUST_ID(H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
        hid_t dataset = MUST_ID(H5Dopen2(file, "x", H5P_DEFAULT));
        hid_t dxpl = H5Pcreate(H5P_DATASET_XFER), space = select_range(length, 0, length);
        int values[6];
        MUST(H5Dread(dataset, H5T_NATIVE_INT, space, space, dxpl, values));
        FAILS(H5Dread(dataset, H5T_C_S1, space, space, dxpl, values));
        show(dataset);
        FAILS(H5Fopen("missing.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
        CLOSE(space, dxpl, dataset, file);
        REQUIRE(H5close() >= 0);
        watch_errors();
    }
}

struct worker {
    pthread_t thread;
    char name[16];
    hid_t shared;
    int sum, frames;
};

static void *work(void *context)
{
    struct worker *worker = context;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = create_file(worker->name, H5P_DEFAULT);
    CLOSE(create_series(file, "x", H5D_CHUNKED, 4));
    for (int round = 0; round < 100; round++) {
        int values[4];
        hid_t dataset = H5Dopen2(file, "x", H5P_DEFAULT), part = select_range(4, round % 4, 1);
        H5Dread(worker->shared, H5T_NATIVE_INT, H5S_BLOCK, part, H5P_DEFAULT, values);
        H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, part, H5P_DEFAULT, values);
        worker->sum += values[0];
        H5Dread(dataset, H5T_C_S1, H5S_BLOCK, part, H5P_DEFAULT, values);
        worker->frames += (int)H5Eget_num(H5E_DEFAULT);
        CLOSE(part, dataset);
    }
    CLOSE(file);
    return NULL;
}

static void threads(void)
{
    hbool_t concurrent;
    H5is_library_threadsafe(&concurrent);
    hid_t file = create_file("a.h5", H5P_DEFAULT),
          shared = create_series(file, "x", H5D_CHUNKED, 4);
    struct worker workers[4] = {0};
    for (int i = 0; i < 4; i++) {
        snprintf(workers[i].name, sizeof workers[i].name, "%d.h5", i);
        workers[i].shared = shared;
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
        if (!concurrent)
            pthread_join(workers[i].thread, NULL);
    }
    for (int i = 0; i < 4; i++) {
        if (concurrent)
            pthread_join(workers[i].thread, NULL);
        printf("sum %d, %d frames\n", workers[i].sum, workers[i].frames);
    }
    CLOSE(shared, file);
}

int main(int argc, char **argv)
{
    static const struct scenario probes[] = {
        SCENARIO(forked_children),
        SCENARIO(fork_with_a_file_open),
        SCENARIO(swmr_reader_follows_writer),
        SCENARIO(calls_after_h5close),
        SCENARIO(threads),
    };
    return run_probe(probes, LENGTH(probes), argv[argc - 1]);
}
