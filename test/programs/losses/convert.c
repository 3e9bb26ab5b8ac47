/* convert SCENARIO: conversions that only the C interface can ask for. Prints what arrived. */
#include "../scenario.h"

#include <math.h>
#include <stdbool.h>

#define EVERYTHING H5S_ALL, H5S_ALL

static hid_t file;

static hid_t series(const char *name, hid_t type, hsize_t length)
{
    return create_dataset(file, name, type, H5D_CONTIGUOUS, 1, &length);
}

static void show(hid_t dataset)
{
    double values[16];
    hid_t space = H5Dget_space(dataset);

    REQUIRE(H5Dread(dataset, H5T_NATIVE_DOUBLE, EVERYTHING, H5P_DEFAULT, values) >= 0);
    for (hssize_t i = 0; i < H5Sget_simple_extent_npoints(space); i++)
        printf("%g ", values[i]);
    CLOSE(space);
}

static void store(const char *name, hid_t stored, hid_t memory, hsize_t length, const void *values,
                  hid_t dxpl)
{
    hid_t dataset = series(name, stored, length);

    REQUIRE(H5Dwrite(dataset, memory, EVERYTHING, dxpl, values) >= 0);
    show(dataset);
    CLOSE(dataset);
}

static hid_t record_of(hid_t member)
{
    hid_t type = H5Tcreate(H5T_COMPOUND, H5Tget_size(member));

    H5Tinsert(type, "n", 0, member);
    return type;
}

/* /a and /c hold values that a short cannot; /b holds its limit, which fits. */
static void transfer_three(hid_t wide, hid_t narrow, hid_t dxpl, bool reading)
{
    int values[3][2] = {{1, 40000}, {32767, 2}, {-50000, -60000}};
    short read[3][2] = {{0}};
    bool reopens = dxpl != H5P_DEFAULT;
    hid_t stored = reading ? wide : narrow, all[] = {H5S_ALL, H5S_ALL, H5S_ALL};
    hid_t datasets[] = {series("a", stored, 2), series("b", stored, 2), series("c", stored, 2)};

    REQUIRE(H5Dwrite_multi(3, datasets, (hid_t[]){wide, wide, wide}, all, all, dxpl,
                           (const void *[]){values[0], values[1], values[2]}) >= 0);
    for (int i = 0; reopens && i < 3; i++) {
        CLOSE(datasets[i]);
        datasets[i] = H5Dopen2(file, (char[]){(char)('a' + i), 0}, H5P_DEFAULT);
    }
    REQUIRE(H5Dread_multi(3, datasets, (hid_t[]){narrow, narrow, narrow}, all, all, dxpl,
                          (void *[]){read[0], read[1], read[2]}) >= 0);
    for (int i = 0; i < 3; i++)
        printf("%d %d ", read[i][0], read[i][1]);
    CLOSE(datasets[0], datasets[1], datasets[2]);
}

static void write_multi(void)
{
    transfer_three(H5T_NATIVE_INT, H5T_NATIVE_SHORT, H5P_DEFAULT, false);
}

static void read_multi(void)
{
    transfer_three(H5T_NATIVE_INT, H5T_NATIVE_SHORT, H5P_DEFAULT, true);
}

static void read_records(hid_t dxpl)
{
    hid_t wide = record_of(H5T_NATIVE_INT), narrow = record_of(H5T_NATIVE_SHORT);

    transfer_three(wide, narrow, dxpl, true);
    CLOSE(wide, narrow);
}

static void read_multi_records(void)
{
    read_records(H5P_DEFAULT);
}

#if H5_VERSION_GE(1, 14, 1)
static hid_t all_at_once(void)
{
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);

    H5Pset_selection_io(dxpl, H5D_SELECTION_IO_MODE_ON);
    return dxpl;
}

static void read_multi_at_once(void)
{
    hid_t dxpl = all_at_once();

    transfer_three(H5T_NATIVE_INT, H5T_NATIVE_SHORT, dxpl, true);
    CLOSE(dxpl);
}

static void read_multi_records_at_once(void)
{
    hid_t dxpl = all_at_once();

    read_records(dxpl);
    CLOSE(dxpl);
}
#endif

/* Turns values that are too high into 99, and leaves those that are too low to HDF5. */
static H5T_conv_ret_t mark_high(H5T_conv_except_t kind, hid_t from, hid_t to, void *value,
                                void *result, void *calls)
{
    (void)from, (void)to, (void)value;
    ++*(int *)calls;
    if (kind != H5T_CONV_EXCEPT_RANGE_HI)
        return H5T_CONV_UNHANDLED;
    memcpy(result, &(short){99}, sizeof(short));
    return H5T_CONV_HANDLED;
}

static void with_callback(const int *values)
{
    int calls = 0;
    short read[3];
    H5T_conv_except_func_t callback;
    void *data;
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER), wide = series("read", H5T_NATIVE_INT, 3);

    H5Pset_type_conv_cb(dxpl, mark_high, &calls);
    store("written", H5T_NATIVE_SHORT, H5T_NATIVE_INT, 3, values, dxpl);
    REQUIRE(H5Dwrite(wide, H5T_NATIVE_INT, EVERYTHING, dxpl, values) >= 0);
    REQUIRE(H5Dread(wide, H5T_NATIVE_SHORT, EVERYTHING, dxpl, read) >= 0);
    printf("%d %d %d after %d calls", read[0], read[1], read[2], calls);
    H5Pget_type_conv_cb(dxpl, &callback, &data);
    REQUIRE(callback == mark_high && data == &calls);
    CLOSE(wide, dxpl);
}

static void callback_handles_all(void)
{
    with_callback((int[]){40000, 1, 50000});
}

static void callback_handles_some(void)
{
    with_callback((int[]){40000, 1, -50000});
}

static void callback_and_other_loss(void)
{
    int calls = 0;
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER), stored = record_of(H5T_NATIVE_SHORT),
          memory = H5Tcreate(H5T_COMPOUND, 2 * sizeof(int)), dataset = series("x", stored, 1);

    H5Tinsert(memory, "n", 0, H5T_NATIVE_INT);
    H5Tinsert(memory, "extra", sizeof(int), H5T_NATIVE_INT);
    H5Pset_type_conv_cb(dxpl, mark_high, &calls);
    REQUIRE(H5Dwrite(dataset, memory, EVERYTHING, dxpl, (int[]){40000, 1}) >= 0);
    CLOSE(dataset, memory, stored, dxpl);
}

static H5T_conv_ret_t object_to(H5T_conv_except_t kind, hid_t from, hid_t to, void *value,
                                void *result, void *data)
{
    (void)kind, (void)from, (void)to, (void)value, (void)result, (void)data;
    return H5T_CONV_ABORT;
}

static void callback_aborts(void)
{
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER), dataset = series("x", H5T_NATIVE_SHORT, 1);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5Pset_type_conv_cb(dxpl, object_to, NULL);
    printf("%d", H5Dwrite(dataset, H5T_NATIVE_INT, EVERYTHING, dxpl, (int[]){40000}));
    CLOSE(dataset, dxpl);
}

static void list_without_callback(void)
{
    short read;
    H5T_conv_except_func_t callback;
    void *data;
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER), dataset = series("x", H5T_NATIVE_INT, 1);

    count_into(dataset, 40000);
    REQUIRE(H5Dread(dataset, H5T_NATIVE_SHORT, EVERYTHING, dxpl, &read) >= 0);
    H5Pget_type_conv_cb(dxpl, &callback, &data);
    printf("%d, %s", read, callback || data ? "a callback" : "no callback");
    CLOSE(dataset, dxpl);
}

static void few_bits(void)
{
    hid_t twelve = H5Tcopy(H5T_NATIVE_INT);

    H5Tset_precision(twelve, 12);
    H5Tset_offset(twelve, 4);
    store("fits", twelve, H5T_NATIVE_INT, 2, (int[]){-2048, 2047}, H5P_DEFAULT);
    store("stored", twelve, H5T_NATIVE_INT, 2, (int[]){-2048, 2048}, H5P_DEFAULT);
    store("padded", H5T_NATIVE_SCHAR, twelve, 1, (int[]){0x7fff0000 | 100 << 4 | 15}, H5P_DEFAULT);
    store("memory", H5T_NATIVE_SCHAR, twelve, 2, (int[]){5 << 4, 300 << 4}, H5P_DEFAULT);
    CLOSE(twelve);
}

static void long_doubles(void)
{
    store("fits", H5T_NATIVE_FLOAT, H5T_NATIVE_LDOUBLE, 3, (long double[]){0.1L, 1e30L, INFINITY},
          H5P_DEFAULT);
    store("x", H5T_NATIVE_FLOAT, H5T_NATIVE_LDOUBLE, 2, (long double[]){1, 1e300L}, H5P_DEFAULT);
}

static void transformed(void)
{
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);

    H5Pset_data_transform(dxpl, "x/1000");
    store("x", H5T_NATIVE_SHORT, H5T_NATIVE_INT, 1, (int[]){40000}, dxpl);
    CLOSE(dxpl);
}

static void selection_in_list(void)
{
    int values[2][3] = {{70000, 70000, 70000}, {70000, 1, 40000}};
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER),
          dataset = create_dataset(file, "x", H5T_NATIVE_SHORT, H5D_CONTIGUOUS, 2, SIZES(2, 3));

    H5Pset_dataset_io_hyperslab_selection(dxpl, 2, H5S_SELECT_SET, SIZES(1, 1), NULL, SIZES(1, 2),
                                          NULL);
    REQUIRE(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_PLIST, dxpl, values) >= 0);
    show(dataset);
    CLOSE(dataset, dxpl);
}

static void type_changed_between_writes(void)
{
    hid_t memory = H5Tcopy(H5T_NATIVE_UINT), dataset = series("x", H5T_NATIVE_SHORT, 1);

    REQUIRE(H5Dwrite(dataset, memory, EVERYTHING, H5P_DEFAULT, (int[]){1}) >= 0);
    H5Tset_sign(memory, H5T_SGN_2);
    REQUIRE(H5Dwrite(dataset, memory, EVERYTHING, H5P_DEFAULT, (int[]){-1}) >= 0);
    show(dataset);
    CLOSE(dataset, memory);
}

static hid_t string_of(size_t size, H5T_str_t padding)
{
    hid_t type = H5Tcopy(H5T_C_S1);

    H5Tset_size(type, size);
    H5Tset_strpad(type, padding);
    return type;
}

static void store_text(H5T_str_t from, H5T_str_t to, const char *text)
{
    static const char *const paddings[] = {"term", "null", "space"};
    char name[32], padded[8], back[9];
    hid_t memory = string_of(8, from), stored = string_of(4, to),
          wide = string_of(9, H5T_STR_NULLTERM);

    memset(padded, from == H5T_STR_SPACEPAD ? ' ' : 0, sizeof padded);
    memcpy(padded, text, strlen(text));
    /* What follows a terminator is not text. */
    if (from == H5T_STR_NULLTERM)
        padded[7] = '!';
    snprintf(name, sizeof name, "%s-%s-%s", paddings[from], paddings[to], text);
    hid_t dataset = series(name, stored, 1);
    REQUIRE(H5Dwrite(dataset, memory, EVERYTHING, H5P_DEFAULT, padded) >= 0);
    REQUIRE(H5Dread(dataset, wide, EVERYTHING, H5P_DEFAULT, back) >= 0);
    printf("/%s:%s:%s\n", name, text, back);
    CLOSE(dataset, wide, stored, memory);
}

static void strings(void)
{
    const char *texts[] = {"", "abc", "abcd", "abcde", "a   e"};

    for (H5T_str_t from = H5T_STR_NULLTERM; from <= H5T_STR_SPACEPAD; from++)
        for (H5T_str_t to = H5T_STR_NULLTERM; to <= H5T_STR_SPACEPAD; to++)
            for (size_t i = 0; i < LENGTH(texts); i++)
                store_text(from, to, texts[i]);
    store_text(H5T_STR_NULLPAD, H5T_STR_SPACEPAD, "ab    ");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(write_multi),
        SCENARIO(read_multi),
        SCENARIO(read_multi_records),
#if H5_VERSION_GE(1, 14, 1)
        SCENARIO(read_multi_at_once),
        SCENARIO(read_multi_records_at_once),
#endif
        SCENARIO(callback_handles_all),
        SCENARIO(callback_handles_some),
        SCENARIO(callback_and_other_loss),
        SCENARIO(callback_aborts),
        SCENARIO(list_without_callback),
        SCENARIO(few_bits),
        SCENARIO(long_doubles),
        SCENARIO(transformed),
        SCENARIO(selection_in_list),
        SCENARIO(type_changed_between_writes),
        SCENARIO(strings),
    };

    file = create_file("convert.h5", H5P_DEFAULT);
    int status = run_scenario(scenarios, LENGTH(scenarios), argc > 1 ? argv[1] : NULL);
    CLOSE(file);
    return status;
}
