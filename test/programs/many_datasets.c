/* usage: many_datasets SEED DATASETS exit|kill|fork
 *
 * Makes datasets of several kinds in two files, and then reopens, reads, writes and resizes them at
 * random. It holds h5san's totals against its own, and prints what it did to each dataset. With
 * `fork`, a child first does as much again. */
#define _POSIX_C_SOURCE 200809L
#include <h5san.h>
#include <hdf5.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST = 1000,
    LONGEST = 300,
    VISITS = 3 /* for each dataset, on average */
};

enum {
    CONTIGUOUS,
    COMPACT,
    FIXED_CHUNKS,
    GROWING_CHUNKS,
    KINDS
};

static struct model {
    int file, kind, type;
    hsize_t length, limit;
    uint64_t calls[2], bytes[2], failed, last_bytes;
} models[MOST];

static hid_t files[2];
static uint64_t state;

static unsigned below(unsigned limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

static hid_t type_of(const struct model *model)
{
    return (hid_t[]){H5T_NATIVE_INT, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE}[model->type];
}

static void transfer(hid_t dataset, struct model *model, int writes)
{
    static _Alignas(double) unsigned char values[LONGEST * sizeof(double)];
    hsize_t count = below(2) ? model->length : 1 + below((unsigned)model->length);
    hid_t memory = H5Screate_simple(1, &count, NULL), file = H5Dget_space(dataset);
    void *buffer = below(20) ? values : NULL;

    if (count < model->length)
        H5Sselect_hyperslab(file, H5S_SELECT_SET, (hsize_t[]){0}, NULL, &count, NULL);
    if (writes)
        H5Dwrite(dataset, type_of(model), memory, file, H5P_DEFAULT, buffer);
    else
        H5Dread(dataset, type_of(model), memory, file, H5P_DEFAULT, buffer);
    model->last_bytes = buffer ? count * H5Tget_size(type_of(model)) : 0;
    model->calls[writes]++;
    model->bytes[writes] += model->last_bytes;
    model->failed += !buffer;
    H5Sclose(file);
    H5Sclose(memory);
}

static const char *name_of(const struct model *model)
{
    static char name[32];

    snprintf(name, sizeof name, "/d%d", (int)(model - models));
    return name;
}

static void create(struct model *model)
{
    model->file = (int)below(2);
    model->kind = (int)below(KINDS);
    model->type = (int)below(3);
    model->length = 4 + below(100);
    model->limit = model->kind == GROWING_CHUNKS ? LONGEST : model->length;
    hid_t space = H5Screate_simple(1, &model->length, &model->limit);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);

    if (model->kind == COMPACT)
        H5Pset_layout(creation, H5D_COMPACT);
    if (model->kind >= FIXED_CHUNKS)
        H5Pset_chunk(creation, 1, (hsize_t[]){4});
    if (model->kind == GROWING_CHUNKS)
        H5Pset_shuffle(creation);
    hid_t dataset = H5Dcreate2(files[model->file], name_of(model), type_of(model), space,
                               H5P_DEFAULT, creation, H5P_DEFAULT);
    transfer(dataset, model, 1);
    H5Dclose(dataset);
    H5Pclose(creation);
    H5Sclose(space);
}

static void compare(hid_t dataset, const struct model *model)
{
    h5san_totals_t totals;
    h5san_transfer_t last = {0};

    if (h5san_totals(dataset, &totals) < 0 || h5san_last_transfer(dataset, &last) < 0 ||
        totals.reads != model->calls[0] || totals.writes != model->calls[1] ||
        totals.bytes_read != model->bytes[0] || totals.bytes_written != model->bytes[1] ||
        totals.failed != model->failed || last.bytes != model->last_bytes) {
        fprintf(stderr, "wrong totals for %s\n", name_of(model));
        exit(1);
    }
}

static void visit(struct model *model, bool resizes)
{
    hid_t dataset = H5Dopen2(files[model->file], name_of(model), H5P_DEFAULT);

    compare(dataset, model);
    if (resizes && model->kind >= FIXED_CHUNKS && !below(3)) {
        model->length = below(2) ? model->limit : 1 + below((unsigned)model->limit);
        H5Dset_extent(dataset, &model->length);
    }
    for (unsigned left = below(10) ? below(3) : 30; left; left--)
        transfer(dataset, model, (int)below(2));
    compare(dataset, model);
    H5Dclose(dataset);
}

static void visit_and_tell(unsigned count, bool resizes)
{
    for (unsigned i = 0; i < VISITS * count; i++)
        visit(&models[below(count)], resizes);
    for (const struct model *model = models; model < models + count; model++)
        printf("%d.h5 %s %d %d %llu %llu %llu %llu %llu %llu %llu\n", model->file, name_of(model),
               model->kind, model->type, (unsigned long long)model->length,
               (unsigned long long)model->limit, (unsigned long long)model->calls[0],
               (unsigned long long)model->bytes[0], (unsigned long long)model->calls[1],
               (unsigned long long)model->bytes[1], (unsigned long long)model->failed);
    fflush(stdout);
}

static void run_child(unsigned count)
{
    if (fork()) {
        wait(NULL);
        return;
    }
    for (struct model *model = models; model < models + count; model++)
        memset(model->calls, 0, sizeof *model - offsetof(struct model, calls));
    visit_and_tell(count, false);
    exit(0);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    unsigned count = (unsigned)strtoul(argv[2], NULL, 10);
    hid_t in_memory = H5Pcreate(H5P_FILE_ACCESS);

    state = strtoull(argv[1], NULL, 10);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5Pset_fapl_core(in_memory, 1 << 16, false);
    files[0] = H5Fcreate("0.h5", H5F_ACC_TRUNC, H5P_DEFAULT, in_memory);
    files[1] = H5Fcreate("1.h5", H5F_ACC_TRUNC, H5P_DEFAULT, in_memory);
    for (unsigned i = 0; i < count && i < MOST; i++)
        create(&models[i]);
    if (strcmp(argv[3], "fork") == 0)
        run_child(count);
    visit_and_tell(count, true);
    if (strcmp(argv[3], "kill") == 0)
        raise(SIGKILL);
    H5Pclose(in_memory);
    return H5Fclose(files[0]) < 0 || H5Fclose(files[1]) < 0;
}
