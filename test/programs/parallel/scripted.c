/* Plays a script of HDF5 calls, so that one launch can try many things.
 *
 * A line is `WHO COMMAND FILE ARGUMENTS...`. WHO is a rank, `*` for all, or `!N` for all but N.
 * FILE names an open file. Failures of HDF5 calls are part of the script and do not end it. */
#define _POSIX_C_SOURCE 200809L
#include <hdf5.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define DEFAULTS H5P_DEFAULT, H5P_DEFAULT

enum {
    MOST_FILES = 256,
    MOST_WORDS = 128,
    MOST_NUMBERS = 64,
    MOST_ELEMENTS = 1 << 16
};

static int rank;
static char *words[MOST_WORDS];
static hid_t *file;

static bool is(const char *a, const char *b)
{
    return a && strcmp(a, b) == 0;
}

/* The value of the argument `name=value`, or NULL. */
static const char *option(const char *name)
{
    for (char **word = words; *word; word++)
        if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=')
            return *word + strlen(name) + 1;
    return NULL;
}

/* Reads `name=1,2,3` and says how many numbers it had. */
static int numbers(const char *name, hsize_t *values)
{
    int count = 0;

    for (char *at = (char *)option(name); at && *at && count < MOST_NUMBERS; at += *at != '\0')
        values[count++] = strtoull(at, &at, 10);
    return count;
}

static int number(const char *name)
{
    return option(name) ? (int)strtol(option(name), NULL, 10) : 0;
}

static hid_t *file_named(const char *name)
{
    static struct {
        char name[64];
        hid_t id;
    } files[MOST_FILES];
    int i = 0;

    while (i < MOST_FILES - 1 && files[i].name[0] && !is(files[i].name, name))
        i++;
    snprintf(files[i].name, sizeof files[i].name, "%s", name);
    return &files[i].id;
}

/* The type named by `type=`, for the caller to close. */
static hid_t chosen_type(void)
{
    if (is(option("type"), "sequence"))
        return H5Tvlen_create(H5T_NATIVE_INT);
    if (is(option("type"), "text")) {
        hid_t text = H5Tcopy(H5T_C_S1);
        H5Tset_size(text, H5T_VARIABLE);
        return text;
    }
    if (is(option("type"), "padded")) {
        hid_t padded = H5Tcreate(H5T_COMPOUND, 16);
        H5Tinsert(padded, "flag", 0, H5T_NATIVE_CHAR);
        H5Tinsert(padded, "count", 8, H5T_NATIVE_INT);
        return padded;
    }
    return H5Tcopy(is(option("type"), "double") ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT);
}

static MPI_Comm chosen_communicator(void)
{
    MPI_Comm comm = is(option("comm"), "self") ? MPI_COMM_SELF : MPI_COMM_WORLD;

    if (option("color"))
        MPI_Comm_split(MPI_COMM_WORLD, number("color"), rank, &comm);
    return comm;
}

static void open_file(void)
{
    MPI_Comm comm = chosen_communicator();
    const char *path = option("path") ? option("path") : words[2];
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    if (!is(option("comm"), "none"))
        H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL);
    if (option("alignment"))
        H5Pset_alignment(access, 1, (hsize_t)number("alignment"));
    if (option("collective_reads"))
        H5Pset_all_coll_metadata_ops(access, true);
    if (option("latest"))
        H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
    if (option("give_up"))
        exit(MPI_Finalize());
    if (is(words[1], "create"))
        *file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    else
        *file = H5Fopen(path, option("write") ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access);
    H5Pclose(access);
}

static void create_group(void)
{
    hid_t parent = H5Gopen2(*file, option("in") ? option("in") : "/", H5P_DEFAULT);

    if (option("in"))
        H5Gclose(H5Gcreate2(parent, words[3], H5P_DEFAULT, DEFAULTS));
    else
        H5Gclose(H5Gcreate2(*file, words[3], H5P_DEFAULT, DEFAULTS));
    H5Gclose(parent);
}

static void create_dataset(void)
{
    hsize_t shape[MOST_NUMBERS], chunk[MOST_NUMBERS], limits[] = {H5S_UNLIMITED, H5S_UNLIMITED};
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE), type = chosen_type();
    int dimensions = numbers("shape", shape),
        fill[4] = {number("fill"), rank, number("fill"), rank};
    hid_t space = H5Screate_simple(dimensions, shape, option("chunk") ? limits : NULL);

    if (numbers("chunk", chunk))
        H5Pset_chunk(creation, dimensions, chunk);
    if (option("gzip"))
        H5Pset_deflate(creation, (unsigned)number("gzip"));
    if (option("fill"))
        H5Pset_fill_value(creation, type, fill);
    if (option("compact"))
        H5Pset_layout(creation, H5D_COMPACT);
    if (option("checksum"))
        H5Pset_fletcher32(creation);
    if (option("early"))
        H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    if (option("external"))
        H5Pset_external(creation, option("external"), 0, H5F_UNLIMITED);
    if (option("timeless"))
        H5Pset_obj_track_times(creation, false);
    /* Filling makes the ranks wait for each other. */
    if (!option("gzip") && !option("checksum") && !is(option("type"), "text") &&
        !is(option("type"), "sequence"))
        H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    H5Dclose(H5Dcreate2(*file, words[3], type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Sclose(space);
    H5Tclose(type);
    H5Pclose(creation);
}

static void extend(void)
{
    hsize_t shape[MOST_NUMBERS];
    hid_t dataset = H5Dopen2(*file, words[3], H5P_DEFAULT);

    numbers("shape", shape);
    H5Dset_extent(dataset, shape);
    H5Dclose(dataset);
}

/* The object named by `of=`, or the root. */
static hid_t open_owner(void)
{
    return H5Oopen(*file, option("of") ? option("of") : "/", H5P_DEFAULT);
}

static void create_attribute(void)
{
    hid_t type = chosen_type(), scalar = H5Screate(H5S_SCALAR), owner = open_owner();

    H5Aclose(H5Acreate2(owner, words[3], type, scalar, DEFAULTS));
    H5Oclose(owner);
    H5Sclose(scalar);
    H5Tclose(type);
}

/* The padding of a compound value and the address of a string differ from rank to rank. */
static void set_attribute(void)
{
    hid_t type = chosen_type(), owner = open_owner();
    hid_t attribute = H5Aopen(owner, words[3], H5P_DEFAULT);
    int padded[4] = {number("value"), rank, number("value"), rank};
    char room[256], *text = room + rank;

    snprintf(text, 128, "%s", option("value"));
    H5Awrite(attribute, type, is(option("type"), "text") ? (void *)&text : padded);
    H5Aclose(attribute);
    H5Oclose(owner);
    H5Tclose(type);
}

static void select_elements(hid_t space)
{
    hsize_t start[MOST_NUMBERS], stride[MOST_NUMBERS], count[MOST_NUMBERS], block[MOST_NUMBERS];
    int coordinates = numbers("points", start);

    if (coordinates)
        H5Sselect_elements(space, H5S_SELECT_SET,
                           (size_t)(coordinates / H5Sget_simple_extent_ndims(space)), start);
    else if (numbers("start", start) && numbers("count", count))
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start, numbers("stride", stride) ? stride : NULL,
                            count, numbers("block", block) ? block : NULL);
    else if (!option("all"))
        H5Sselect_none(space);
}

/* All elements are `value=`, but for the last, to which `last=` is added. */
static void transfer(void)
{
    static int values[MOST_ELEMENTS];
    hid_t dataset = H5Dopen2(*file, words[3], H5P_DEFAULT), space = H5Dget_space(dataset);
    hid_t list = H5Pcreate(H5P_DATASET_XFER), type = chosen_type();

    select_elements(space);
    hssize_t count = H5Sget_select_npoints(space);
    memset(values, 0, sizeof values);
    for (hssize_t i = 0; i < count; i++)
        values[i] = number("value") + (i == count - 1 ? number("last") : 0);
    if (!option("independent"))
        H5Pset_dxpl_mpio(list, H5FD_MPIO_COLLECTIVE);
    if (option("transform"))
        H5Pset_data_transform(list, option("transform"));
    hid_t memory = H5Screate_simple(1, (hsize_t[]){(hsize_t)count}, NULL);
    if (is(words[1], "write"))
        H5Dwrite(dataset, type, memory, space, list, values);
    else
        H5Dread(dataset, type, memory, space, list, values);
    H5Sclose(memory);
    H5Tclose(type);
    H5Pclose(list);
    H5Sclose(space);
    H5Dclose(dataset);
}

static void write_chunk(void)
{
    static const char bytes[256];
    hsize_t start[MOST_NUMBERS];
    hid_t dataset = H5Dopen2(*file, words[3], H5P_DEFAULT);

    numbers("start", start);
    H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, start, (size_t)number("bytes"), bytes);
    H5Dclose(dataset);
}

/* To the selected region, or with `object=1` to the dataset. */
static void refer(void)
{
    hdset_reg_ref_t reference;
    hid_t dataset = H5Dopen2(*file, words[3], H5P_DEFAULT), space = H5Dget_space(dataset);

    select_elements(space);
    H5Rcreate(&reference, *file, words[3], option("object") ? H5R_OBJECT : H5R_DATASET_REGION,
              option("object") ? H5I_INVALID_HID : space);
    H5Sclose(space);
    H5Dclose(dataset);
}

/* The word after the file is `make`, `copy`, `probe` or `drop`. */
static void use_list(void)
{
    static hid_t list;

    if (is(words[3], "copy")) {
        H5Pclose(H5Pcopy(list));
    } else if (is(words[3], "probe")) {
        H5Fis_accessible(words[2], list);
    } else if (is(words[3], "drop")) {
        H5Pclose(list);
    } else {
        list = H5Pcreate(H5P_FILE_ACCESS);
        H5Pset_fapl_mpio(list, chosen_communicator(), MPI_INFO_NULL);
    }
}

static void commit_type(void)
{
    hid_t type = chosen_type();

    H5Tcommit2(*file, words[3], type, H5P_DEFAULT, DEFAULTS);
    H5Tclose(type);
}

/* Through the root's attribute `through=`, if that is given. */
static void flush(void)
{
    hid_t id = option("through") ? H5Aopen(*file, option("through"), H5P_DEFAULT) : *file;

    H5Fflush(id, H5F_SCOPE_LOCAL);
    if (id != *file)
        H5Aclose(id);
}

static void make_one_call(const char *command)
{
    if (is(command, "close"))
        H5Fclose(*file);
    else if (is(command, "link"))
        H5Lcreate_soft(words[4], *file, words[3], DEFAULTS);
    else if (is(command, "alias"))
        H5Lcreate_hard(*file, words[4], *file, words[3], DEFAULTS);
    else if (is(command, "move"))
        H5Lmove(*file, words[3], *file, words[4], DEFAULTS);
    else if (is(command, "delete"))
        H5Ldelete(*file, words[3], H5P_DEFAULT);
    else if (is(command, "look"))
        H5Oclose(H5Oopen(*file, words[3], H5P_DEFAULT));
    else if (is(command, "exists"))
        H5Lexists(*file, words[3], H5P_DEFAULT);
    else if (is(command, "ask"))
        H5Oget_info_by_name3(*file, words[3], &(H5O_info2_t){0}, H5O_INFO_BASIC, H5P_DEFAULT);
    else if (is(command, "atomic"))
        H5Fset_mpi_atomicity(*file, true);
    else if (is(command, "sleep"))
        nanosleep(&(struct timespec){(int)strtol(words[2], NULL, 10), 0}, NULL);
    else if (is(command, "barrier"))
        MPI_Barrier(MPI_COMM_WORLD);
    else if (is(command, "finalize"))
        exit(MPI_Finalize());
    else if (is(command, "vanish"))
        _exit(0);
    else
        MPI_Abort(MPI_COMM_WORLD, fprintf(stderr, "scripted: no command %s\n", command));
}

static void run_line(void)
{
    static const struct {
        const char *name;
        void (*run_line)(void);
    } commands[] = {{"create", open_file},   {"open", open_file},
                    {"group", create_group}, {"dataset", create_dataset},
                    {"extend", extend},      {"attribute", create_attribute},
                    {"set", set_attribute},  {"write", transfer},
                    {"read", transfer},      {"commit", commit_type},
                    {"flush", flush},        {"chunk", write_chunk},
                    {"refer", refer},        {"list", use_list}};

    file = file_named(words[2] ? words[2] : "");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (is(words[1], commands[i].name)) {
            commands[i].run_line();
            return;
        }
    }
    make_one_call(words[1]);
}

static bool is_addressed(const char *who)
{
    return *who == '*' || (*who == '!' ? (int)strtol(who + 1, NULL, 10) != rank
                                       : (int)strtol(who, NULL, 10) == rank);
}

int main(int argc, char **argv)
{
    FILE *script = argc == 2 ? fopen(argv[1], "r") : NULL;
    char line[1024];

    if (!script)
        return 2;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (fgets(line, sizeof line, script)) {
        memset(words, 0, sizeof words);
        for (int i = 0; i < MOST_WORDS - 1 && (words[i] = strtok(i ? NULL : line, " \n"));)
            i++;
        if (words[0] && is_addressed(words[0]))
            run_line();
    }
    fclose(script);
    MPI_Finalize();
    return 0;
}
