/* A probe prints everything that a program can observe of its HDF5 calls: results, errno, calls of
 * the error handler and the error stack. It makes no judgement; its output is compared. */
#ifndef PROBE_H
#define PROBE_H

#include "../programs/scenario.h"

#include <errno.h>

/* EDOM is an errno that HDF5 never sets, so it shows whether a call left errno alone. */
#define SEE(call) (errno = EDOM, see(#call, (long long)(call), 0))
#define SEE_ID(call) (errno = EDOM, (hid_t)see(#call, (long long)(call), 1))
/* For a call without which the rest of a probe would compare nothing but failures. */
#define MUST(call) (SEE(call) >= 0 ? (void)0 : give_up(#call " >= 0", __FILE__, __LINE__))
#define MUST_ID(call) must_id(SEE_ID(call), #call, __FILE__, __LINE__)
#define FAILS(call) (SEE(call) < 0 ? (void)0 : give_up(#call " < 0", __FILE__, __LINE__))

static int handler_calls;

static inline herr_t print_frame(unsigned depth, const H5E_error2_t *frame, void *context)
{
    (void)context;
    printf("  #%u %s", depth, frame->func_name);
    char major[128] = "", minor[128] = "";
    H5Eget_msg(frame->maj_num, NULL, major, sizeof major);
    H5Eget_msg(frame->min_num, NULL, minor, sizeof minor);
    printf(" [%s / %s] %s\n", major, minor, frame->desc);
    return 0;
}

static inline herr_t count_handler_call(hid_t stack, void *context)
{
    handler_calls++;
    printf("  handler(%s) sees %d frames\n", (const char *)context, (int)H5Eget_num(stack));
    return 0;
}

static inline long long see(const char *call, long long result, int is_id)
{
    int error = errno;
    hid_t stack = H5Eget_current_stack();
    printf("%s = %lld, errno %d, %d handler calls\n", call, is_id && result > 0 ? 1 : result, error,
           handler_calls);
    H5Ewalk2(stack, H5E_WALK_DOWNWARD, print_frame, NULL);
    H5Eclose_stack(stack);
    handler_calls = 0;
    return result;
}

static inline hid_t must_id(hid_t id, const char *call, const char *file, int line)
{
    if (id < 0)
        give_up(call, file, line);
    return id;
}

static inline void print_values(const int *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf(" %d", values[i]);
    puts("");
}

/* Prints a dataset's name and its values, of which there are at most 64. */
static inline void show(hid_t dataset)
{
    int values[64] = {0};
    char name[128] = "";
    hid_t space = MUST_ID(H5Dget_space(dataset));
    size_t count = (size_t)H5Sget_simple_extent_npoints(space);
    REQUIRE(count <= LENGTH(values));
    MUST(H5Dread(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values));
    SEE(H5Iget_name(dataset, name, sizeof name));
    SEE(H5Iget_ref(dataset));
    printf("%s:", name);
    print_values(values, count);
    H5Sclose(space);
}

static inline void show_path(hid_t parent, const char *path)
{
    hid_t dataset = MUST_ID(H5Dopen2(parent, path, H5P_DEFAULT));
    show(dataset);
    MUST(H5Dclose(dataset));
}

/* A closed file whose /x holds 1, 2, ..., length. */
static inline void write_series_file(const char *name, H5D_layout_t layout, hsize_t length)
{
    hid_t file = create_file(name, H5P_DEFAULT);
    CLOSE(create_series(file, "x", layout, length), file);
}

static inline void watch_errors(void)
{
    H5Eset_auto2(H5E_DEFAULT, count_handler_call, "v2");
}

static inline int run_probe(const struct scenario *probes, size_t count, const char *name)
{
    watch_errors();
    int status = run_scenario(probes, count, name);
    SEE(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL));
    return status;
}

#endif
