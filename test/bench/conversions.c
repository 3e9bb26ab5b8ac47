/* conversions REPEATS CASE...: converting transfers, for conversions.py. A case is
 * "DIRECTION,FROM,TO,DATA,SHAPE". Each is run once to warm up, and then REPEATS times in
 * `measured`; its line of output is the least processor time of those. */
#define _POSIX_C_SOURCE 200809L

#include <hdf5.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MUST(call) must(call, __LINE__)
#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum {
    VALUES = 1 << 15,
    MOST_OBJECTS = 10000
};

/* How the values are laid out. Of each `stride` elements in memory, `block` are selected. */
static const struct shape {
    const char *name;
    hsize_t elements, members, items, stride, block;
    size_t objects, calls;
    enum {
        SLABS,
        POINTS,
        ATTRIBUTE
    } kind;
} shapes[] = {{"plain", VALUES, 0, 0, 1, 1, 1, 1, SLABS},
              {"members", VALUES / 4, 4, 0, 1, 1, 1, 1, SLABS},
              {"wide", VALUES / 256, 256, 0, 1, 1, 1, 1, SLABS},
              {"arrays", VALUES / 1024, 0, 1024, 1, 1, 1, 1, SLABS},
              {"strided", VALUES, 0, 0, 2, 1, 1, 1, SLABS},
              {"rows", VALUES, 0, 0, 10, 8, 1, 1, SLABS},
              {"points", VALUES / 8, 0, 0, 2, 1, 1, 1, POINTS},
              {"short", 8, 0, 0, 1, 1, 1, 64, SLABS},
              {"short-strided", 8, 0, 0, 2, 1, 1, 64, SLABS},
              {"short-members", 8, 4, 0, 1, 1, 1, 64, SLABS},
              {"64-datasets", 8, 0, 0, 1, 1, 64, 64, SLABS},
              {"10000-datasets", 8, 0, 0, 1, 1, MOST_OBJECTS, MOST_OBJECTS, SLABS},
              {"attribute", 1, 0, 0, 1, 1, 1, 64, ATTRIBUTE},
              {"short-attribute", 8, 0, 0, 1, 1, 1, 64, ATTRIBUTE},
              {"long-attribute", 4096, 0, 0, 1, 1, 1, 4, ATTRIBUTE},
              {"64-attributes", 1, 0, 0, 1, 1, 64, 64, ATTRIBUTE},
              {"10000-attributes", 1, 0, 0, 1, 1, MOST_OBJECTS, MOST_OBJECTS, ATTRIBUTE}};

struct job {
    const struct shape *shape;
    bool writes;
    hid_t memory_type, memory_space, objects[MOST_OBJECTS];
    void *buffer;
};

static hid_t must(hid_t result, int line)
{
    if (result < 0) {
        fprintf(stderr, "conversions: line %d failed\n", line);
        exit(1);
    }
    return result;
}

static hid_t half_type(void)
{
    hid_t type = MUST(H5Tcopy(H5T_NATIVE_FLOAT));

    MUST(H5Tset_fields(type, 15, 10, 5, 0, 10));
    MUST(H5Tset_size(type, 2));
    MUST(H5Tset_ebias(type, 15));
    return type;
}

/* NumPy's names. */
static hid_t number_type(const char *name)
{
    const struct {
        const char *name;
        hid_t type;
    } types[] = {{"i1", H5T_NATIVE_INT8},   {"u1", H5T_NATIVE_UINT8},    {"i2", H5T_NATIVE_INT16},
                 {"u2", H5T_NATIVE_UINT16}, {"i4", H5T_NATIVE_INT32},    {"u4", H5T_NATIVE_UINT32},
                 {"i8", H5T_NATIVE_INT64},  {"u8", H5T_NATIVE_UINT64},   {"f4", H5T_NATIVE_FLOAT},
                 {"f8", H5T_NATIVE_DOUBLE}, {"f16", H5T_NATIVE_LDOUBLE}, {">i4", H5T_STD_I32BE},
                 {">i8", H5T_STD_I64BE},    {">f8", H5T_IEEE_F64BE},     {">f4", H5T_IEEE_F32BE}};

    for (size_t i = 0; i < LENGTH(types); i++)
        if (strcmp(name, types[i].name) == 0)
            return types[i].type;
    return MUST(strcmp(name, "f2") == 0 ? half_type() : -1);
}

static hid_t element_type(hid_t number, const struct shape *shape)
{
    size_t size = H5Tget_size(number);
    char name[24];

    if (shape->items)
        return MUST(H5Tarray_create2(number, 1, &shape->items));
    if (!shape->members)
        return number;
    hid_t type = MUST(H5Tcreate(H5T_COMPOUND, shape->members * size));
    for (size_t i = 0; i < shape->members; i++) {
        snprintf(name, sizeof name, "m%03zu", i);
        MUST(H5Tinsert(type, name, i * size, number));
    }
    return type;
}

static long double value_of(const char *data, size_t index)
{
    long double noise = (long double)((index + 1) * 2654435761U % 1000003) / 1000003,
                small = 1 + 99 * noise;
    bool is_tenth = index % 10 == 0;
    const struct {
        const char *name;
        long double value;
    } kinds[] = {{"fractions", small},
                 {"counts", floorl(small)},
                 {"zeros", 0},
                 {"constant", 42},
                 {"nan", is_tenth ? NAN : small},
                 {"infinity", is_tenth ? INFINITY : small},
                 {"fill", is_tenth ? 9.969209968386869e36L : small},
                 {"whole-fill", is_tenth ? -999999999 : small},
                 {"wholes", 0x1p30L + 1024 * (long double)index},
                 {"1e12", 1e12L * (1 + noise)},
                 {"decimal", 1e6L * floorl(1e6L * noise)},
                 {"seconds", 1700000001 + (long double)index},
                 {"nanoseconds", 1.7e18L + 1000001 * (long double)index},
                 {"outliers", index % 1000 ? floorl(small) : 1e300L},
                 {"overflow", 1e300L}};

    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (strcmp(data, kinds[i].name) == 0)
            return kinds[i].value;
    return (long double)MUST(-1);
}

/* Room for the values in any type. They repeat after a while, since converting them is slow. */
static void *make_values(const char *data, hid_t type, size_t count)
{
    size_t size = H5Tget_size(type), period = count < 1000 ? count : 1000;
    long double *values = calloc(count, sizeof *values);

    MUST(values ? 0 : -1);
    for (size_t i = 0; i < period; i++)
        values[i] = value_of(data, i);
    MUST(H5Tconvert(H5T_NATIVE_LDOUBLE, type, period, values, NULL, H5P_DEFAULT));
    for (size_t i = period; i < count; i += period)
        memcpy((char *)values + i * size, values, size * (count - i < period ? count - i : period));
    return values;
}

static hid_t memory_space(const struct shape *shape)
{
    hsize_t blocks = shape->elements / shape->block, start = 0;
    hid_t space = MUST(H5Screate_simple(1, (hsize_t[]){blocks * shape->stride}, NULL));

    for (hsize_t i = 0; shape->kind == POINTS && i < blocks; i++)
        MUST(H5Sselect_elements(space, i ? H5S_SELECT_APPEND : H5S_SELECT_SET, 1,
                                (hsize_t[]){i * shape->stride}));
    if (shape->kind != POINTS && shape->stride > 1)
        MUST(H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, &shape->stride, &blocks,
                                 &shape->block));
    return space;
}

static void transfer(const struct job *job, hid_t object, hid_t type, bool writes)
{
    if (job->shape->kind == ATTRIBUTE)
        MUST(writes ? H5Awrite(object, type, job->buffer) : H5Aread(object, type, job->buffer));
    else if (writes)
        MUST(H5Dwrite(object, type, job->memory_space, H5S_ALL, H5P_DEFAULT, job->buffer));
    else
        MUST(H5Dread(object, type, job->memory_space, H5S_ALL, H5P_DEFAULT, job->buffer));
}

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static __attribute__((noinline)) void measured(const struct job *job)
{
    for (size_t i = 0; i < job->shape->calls; i++)
        transfer(job, job->objects[i % job->shape->objects], job->memory_type, job->writes);
}

static void create_objects(struct job *job, hid_t file, hid_t type, const char *data, hid_t from)
{
    hid_t space = MUST(H5Screate_simple(1, &job->shape->elements, NULL));
    hid_t list = MUST(H5Pcreate(H5P_DATASET_CREATE)), owner = file;
    char name[32];

    if (strstr(data, "fill") && !job->shape->members && !job->shape->items)
        MUST(H5Pset_fill_value(list, from, job->buffer));
    for (size_t i = 0; i < job->shape->objects; i++) {
        snprintf(name, sizeof name, "x%zu", i);
        if (job->shape->kind == ATTRIBUTE)
            owner = MUST(H5Gcreate2(file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        job->objects[i] =
            MUST(job->shape->kind == ATTRIBUTE
                     ? H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT)
                     : H5Dcreate2(file, name, type, space, H5P_DEFAULT, list, H5P_DEFAULT));
        if (owner != file)
            MUST(H5Gclose(owner));
        if (!job->writes)
            transfer(job, job->objects[i], type, true);
    }
    MUST(H5Pclose(list));
    MUST(H5Sclose(space));
}

/* The file has the name of the case, so a finding says which one loses values. */
static double run(const char *name, long repeats)
{
    static struct job job;
    char direction[8], from_name[8], to_name[8], data[16], shape[24];
    double least = INFINITY;

    MUST(sscanf(name, "%7[^,],%7[^,],%7[^,],%15[^,],%23s", direction, from_name, to_name, data,
                shape) -
         5);
    for (job.shape = shapes; strcmp(job.shape->name, shape) != 0; job.shape++)
        MUST(job.shape + 1 < shapes + LENGTH(shapes) ? 0 : -1);
    hid_t file = MUST(H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    hid_t number = number_type(from_name), from = element_type(number, job.shape),
          to = element_type(number_type(to_name), job.shape);
    job.writes = strcmp(direction, "write") == 0;
    job.memory_type = job.writes ? from : to;
    job.memory_space = memory_space(job.shape);
    job.buffer = make_values(data, number, 2 * VALUES);
    create_objects(&job, file, job.writes ? to : from, data, from);
    for (long i = 0; i <= repeats; i++) {
        double start = seconds();
        measured(&job);
        least = i ? fmin(least, seconds() - start) : least;
    }
    for (size_t i = 0; i < job.shape->objects; i++)
        MUST(job.shape->kind == ATTRIBUTE ? H5Aclose(job.objects[i]) : H5Dclose(job.objects[i]));
    MUST(H5Sclose(job.memory_space));
    MUST(H5Fclose(file));
    free(job.buffer);
    remove(name);
    return least;
}

int main(int count, char **arguments)
{
    for (int i = 2; i < count; i++)
        printf("%.9f\n", run(arguments[i], strtol(arguments[1], NULL, 10)));
    return 0;
}
