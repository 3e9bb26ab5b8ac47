/* usage: sweep                    lists the cases: family, name, usual size, unit, 1 if faulty
 *        sweep REPEATS CASE...    runs each at three sizes, with REPEATS times its steps
 *
 * Each size has two rounds, of which the first warms up. A line gives the second's steps and
 * processor seconds. Files are made in the current directory. The last three families need two
 * ranks of Open MPI. SWEEP_SCALE multiplies every size. */
#define _POSIX_C_SOURCE 200809L

#include "sweep.h"

#include <string.h>
#include <time.h>

hsize_t size, total_steps, number, rank;
hid_t file, group, dataset, type, file_space, memory_space, scalar;
hid_t *ids;
double *values;

static const struct family {
    const char *name;
    const struct sweep_case *cases;
} families[] = {
    {"files", file_cases},       {"names", name_cases},         {"attributes", attribute_cases},
    {"ids", id_cases},           {"transfers", transfer_cases}, {"layouts", layout_cases},
    {"types", type_cases},       {"failures", failure_cases},   {"shared", shared_cases},
    {"rewrites", rewrite_cases}, {"messages", message_cases},   {NULL}};

static hid_t kept[1 << 16];
static size_t kept_count;
static volatile int rounds = 2; /* so that both are made by one call, with one stack */

int64_t must(int64_t result, const char *call)
{
    if (result < 0) {
        fprintf(stderr, "sweep: %s did not succeed\n", call);
        exit(2);
    }
    return result;
}

hid_t keep(hid_t id)
{
    return kept[kept_count++] = MUST(id);
}

/* snprintf would cost more than some of the calls that are measured. */
const char *numbered(const char *stem, hsize_t index)
{
    static char names[2][64];
    static unsigned turn;
    char *name = names[turn++ % 2], *digits = stpcpy(stpcpy(name, stem), "_000000000000");

    for (; index; index /= 10)
        *--digits = (char)('0' + index % 10);
    return name;
}

hid_t new_file_with(const char *name, hid_t access)
{
    MUST(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_LATEST));
    hid_t made = MUST(H5Fcreate(name, H5F_ACC_TRUNC, PLAIN, access));
    MUST(H5Pclose(access));
    return made;
}

hid_t new_file(const char *name)
{
    return new_file_with(name, MUST(H5Pcreate(H5P_FILE_ACCESS)));
}

hid_t line_space(hsize_t length)
{
    return MUST(H5Screate_simple(1, &length, NULL));
}

hid_t new_dataset(hid_t parent, const char *name, hid_t stored, hsize_t length, hsize_t chunk)
{
    hid_t space = MUST(H5Screate_simple(1, &length, chunk ? (hsize_t[]){H5S_UNLIMITED} : NULL));
    hid_t list = MUST(H5Pcreate(H5P_DATASET_CREATE));

    if (chunk)
        MUST(H5Pset_chunk(list, 1, &chunk));
    hid_t made = MUST(H5Dcreate2(parent, name, stored, space, PLAIN, list, PLAIN));
    MUST(H5Pclose(list));
    MUST(H5Sclose(space));
    return made;
}

void select_range(hid_t space, hsize_t start, hsize_t count)
{
    MUST(H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL));
}

void empty_file(void)
{
    file = keep(new_file("scratch.h5"));
}

static void add_member(hsize_t index)
{
    MUST(H5Lcreate_hard(file, "data", group, numbered("sample", index), PLAIN, PLAIN));
}

static void add_attribute(hsize_t index)
{
    hid_t made = MUST(H5Acreate2(group, numbered("sample", index), DOUBLE, scalar, PLAIN, PLAIN));

    MUST(H5Aclose(made));
}

/* Filling a group is slow under valgrind, so each is made once, and then copied. */
static void copy_model(const char *stem, void (*add)(hsize_t index))
{
    char block[1 << 16], name[64];
    FILE *from = fopen(memcpy(name, numbered(stem, size), sizeof name), "rb"), *to;

    if (!from) {
        file = new_file(name);
        group = MUST(H5Gcreate2(file, "group", PLAIN, PLAIN, PLAIN));
        dataset = new_dataset(file, "data", DOUBLE, 8, 0);
        MUST(H5Dwrite(dataset, DOUBLE, H5S_ALL, H5S_ALL, PLAIN, values));
        for (hsize_t i = 0; i < size; i++)
            add(i);
        MUST(H5Dclose(dataset) | H5Gclose(group) | H5Fclose(file));
        from = fopen(name, "rb");
    }
    if (!from || !(to = fopen("scratch.h5", "wb")))
        exit(2);
    for (size_t length; (length = fread(block, 1, sizeof block, from));)
        fwrite(block, 1, length, to);
    MUST(fclose(to) | fclose(from));
    file = keep(H5Fopen("scratch.h5", H5F_ACC_RDWR, PLAIN));
    group = keep(H5Gopen2(file, "group", PLAIN));
}

void members(void)
{
    copy_model("members", add_member);
}

void attributes(void)
{
    copy_model("attributes", add_attribute);
}

/* What callgrind counts. */
__attribute__((noinline)) void measured(void (*step)(void), hsize_t first, hsize_t count)
{
    for (number = first; number < first + count; number++)
        step();
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

__attribute__((noinline)) static void run(const struct sweep_case *one, hsize_t factor,
                                          hsize_t repeats)
{
    hsize_t steps = repeats * (one->traits & SHRINKS ? (one->steps - 1) / factor + 1 : one->steps);
    H5E_auto2_t printer;
    void *stream;
    const char *given = getenv("SWEEP_SCALE");
    double start = 0, scale = given ? strtod(given, NULL) : 1;

    size = (hsize_t)((double)(one->usual * factor) * scale + 0.999);
    total_steps = 2 * steps;
    ids = calloc(size, sizeof *ids);
    scalar = keep(H5Screate(H5S_SCALAR));
    one->set_up();
    MUST(H5Eget_auto2(H5E_DEFAULT, &printer, &stream));
    MUST(H5Eset_auto2(H5E_DEFAULT, one->traits & SILENT ? NULL : printer, stream));
    for (int round = 0; round < rounds; round++) {
        start = now();
        measured(one->step, round * steps, steps);
    }
    if (!rank)
        printf("%s %llu %llu %.9f\n", one->name, (unsigned long long)size,
               (unsigned long long)steps, now() - start);
    MUST(H5Eset_auto2(H5E_DEFAULT, printer, stream));
    while (kept_count)
        MUST(H5Idec_ref(kept[--kept_count]));
    free(ids);
}

static void join_ranks(void)
{
#ifdef H5_HAVE_PARALLEL
    int own;

    if (!getenv("OMPI_COMM_WORLD_RANK"))
        return;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    rank = (hsize_t)own;
#endif
}

static void leave_ranks(void)
{
#ifdef H5_HAVE_PARALLEL
    if (getenv("OMPI_COMM_WORLD_RANK"))
        MPI_Finalize();
#endif
}

int main(int argc, char **argv)
{
    join_ranks();
    values = malloc(MOST_VALUES * sizeof *values);
    for (size_t i = 0; i < MOST_VALUES; i++)
        values[i] = (double)(i % 100) + 1;
    for (const struct family *family = families; family->name; family++) {
        for (const struct sweep_case *one = family->cases; one->name; one++) {
            if (argc == 1)
                printf("%s\t%s\t%llu\t%s\t%d\n", family->name, one->name,
                       (unsigned long long)one->usual, one->unit, !!(one->traits & FAULTY));
            for (int i = 2; i < argc; i++) {
                if (strcmp(argv[i], one->name) != 0)
                    continue;
                /* Three lines, so that no size finds what h5san has learnt about another. */
                run(one, 1, strtoull(argv[1], NULL, 10));
                run(one, 10, strtoull(argv[1], NULL, 10));
                run(one, 100, strtoull(argv[1], NULL, 10));
            }
        }
    }
    free(values);
    leave_ranks();
    return 0;
}
