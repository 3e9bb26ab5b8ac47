/* Probes of calls that HDF5 fails. */
#include "probe.h"

#include <sys/stat.h>
#include <unistd.h>

static void write_text(const char *name, const char *text)
{
    FILE *stream = fopen(name, "w");
    REQUIRE(stream && fputs(text, stream) >= 0 && fclose(stream) == 0);
}

static void failed_opens(void)
{
    write_text("text.h5", "This is not an HDF5 file.\n");
    write_text("empty.h5", "");
    write_series_file("cut.h5", H5D_CONTIGUOUS, 60);
    REQUIRE(truncate("cut.h5", 1000) == 0);
    REQUIRE(mkdir("folder", 0700) == 0);
    const char *names[] = {"missing.h5", "no/such.h5", "text.h5", "empty.h5", "cut.h5", "folder"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        puts(names[i]);
        FAILS(H5Fopen(names[i], H5F_ACC_RDONLY, H5P_DEFAULT));
        SEE(H5Fis_accessible(names[i], H5P_DEFAULT));
    }
    FAILS(H5Fcreate("no/such.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    FAILS(H5Fcreate("text.h5", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
    FAILS(H5Fdelete("text.h5", H5P_DEFAULT));

    write_series_file("a.h5", H5D_CONTIGUOUS, 4);
    hid_t file = MUST_ID(H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    FAILS(H5Fopen("a.h5", H5F_ACC_RDWR, H5P_DEFAULT));
    FAILS(H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    CLOSE(file);
    REQUIRE(SEE(H5Fis_accessible("a.h5", H5P_DEFAULT)) > 0);
    MUST(H5Fdelete("a.h5", H5P_DEFAULT));
}

static void failed_object_calls(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), space = select_range(4, 0, 4);
    hid_t dataset = create_series(file, "x", H5D_CONTIGUOUS, 4),
          dcpl = timeless(H5P_DATASET_CREATE);
    hid_t large = select_range(100000, 0, 1);
    H5O_info2_t info;
    FAILS(H5Dopen2(file, "missing", H5P_DEFAULT));
    /* Messages on both sides of the length that h5san formats in one pass. */
    for (char name[256] = "", *end = name; end < name + sizeof name - 1; *end++ = 'n')
        if (end > name + 225)
            FAILS(H5Dopen2(file, name, H5P_DEFAULT));
    FAILS(H5Dopen2(file, "/", H5P_DEFAULT));
    FAILS(H5Gopen2(file, "x", H5P_DEFAULT));
    FAILS(H5Oopen(file, "no/such", H5P_DEFAULT));
    FAILS(H5Topen2(file, "x", H5P_DEFAULT));
    FAILS(H5Aopen(dataset, "missing", H5P_DEFAULT));
    FAILS(H5Adelete(dataset, "missing"));
    FAILS(H5Ldelete(file, "missing", H5P_DEFAULT));
    FAILS(H5Lmove(file, "missing", file, "y", H5P_DEFAULT, H5P_DEFAULT));
    FAILS(H5Ocopy(file, "x", file, "x", H5P_DEFAULT, H5P_DEFAULT));
    FAILS(H5Oget_info_by_name3(file, "missing", &info, H5O_INFO_BASIC, H5P_DEFAULT));
    FAILS(H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT));
    FAILS(H5Gcreate2(file, "no/such", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    FAILS(H5Dset_extent(dataset, SIZES(8)));
    SEE(H5Lexists(file, "no/such", H5P_DEFAULT));
    H5Pset_chunk(dcpl, 1, SIZES(8));
    FAILS(H5Dcreate2(file, "y", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT));
    H5Pset_layout(dcpl, H5D_COMPACT);
    FAILS(H5Dcreate2(file, "y", H5T_NATIVE_INT, large, H5P_DEFAULT, dcpl, H5P_DEFAULT));
    show(dataset);
    CLOSE(large, dcpl, dataset, space, file);
}

/* h5san follows these links and opens these objects itself, to explain each failure. */
static void failures_that_are_looked_into(void)
{
    write_series_file("b.h5", H5D_CHUNKED, 4);
    hid_t file = create_file("a.h5", H5P_DEFAULT),
          dataset = create_series(file, "x", H5D_CHUNKED, 4);
    MUST(H5Lcreate_soft("/gone", file, "soft", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Lcreate_soft("/loop", file, "loop", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Lcreate_external("gone.h5", "/x", file, "far", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Lcreate_external("b.h5", "/", file, "near", H5P_DEFAULT, H5P_DEFAULT));
    const char *absent[] = {"soft", "loop", "far", "near/y", "x/y"};
    for (size_t i = 0; i < LENGTH(absent); i++)
        FAILS(H5Oopen(file, absent[i], H5P_DEFAULT));
    const char *taken[] = {"x", "soft", "near", "near/x"};
    for (size_t i = 0; i < LENGTH(taken); i++)
        FAILS(H5Gcreate2(file, taken[i], H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    FAILS(H5Lmove(file, "x", file, "soft", H5P_DEFAULT, H5P_DEFAULT));
    show(dataset);
    CLOSE(dataset, file);
    MUST(H5Fdelete("b.h5", H5P_DEFAULT));
}

static void failed_transfers(void)
{
    write_series_file("a.h5", H5D_CHUNKED, 4);
    hid_t file = MUST_ID(H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    hid_t dataset = MUST_ID(H5Dopen2(file, "x", H5P_DEFAULT)), space = select_range(4, 0, 4);
    hid_t lists[] = {H5P_DEFAULT, H5Pcreate(H5P_DATASET_XFER)};
    int values[4] = {0};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, space, space, lists[i], values));
        FAILS(H5Dread(dataset, H5T_C_S1, space, space, lists[i], values));
        FAILS(H5Dread(dataset, H5T_NATIVE_INT, space, space, lists[i], NULL));
    }
    FAILS(H5Dset_extent(dataset, SIZES(8)));
    show(dataset);
    CLOSE(lists[1], space, dataset, file);
}

static void failed_system_call_in_a_transfer(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), space = select_range(4, 0, 4);
    hid_t dcpl = timeless(H5P_DATASET_CREATE);
    H5Pset_external(dcpl, "no/such.raw", 0, 16);
    hid_t dataset = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    int values[4] = {0};
    FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values));
    FAILS(H5Dread(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values));
    CLOSE(dataset, dcpl, space, file);
}

static void bad_ids(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), space = select_range(4, 0, 4);
    hid_t dataset = create_series(file, "x", H5D_CONTIGUOUS, 4), closed = select_range(4, 0, 4);
    int values[4];
    /* The id is good in one transfer and closed by the next. */
    MUST(H5Dread(dataset, H5T_NATIVE_INT, closed, closed, H5P_DEFAULT, values));
    CLOSE(closed);
    const hid_t bad[] = {closed, file, H5P_DATASET_XFER, 12345, -1};
    for (size_t i = 0; i < LENGTH(bad); i++) {
        FAILS(H5Dread(dataset, H5T_NATIVE_INT, space, bad[i], H5P_DEFAULT, values));
        FAILS(H5Dread(dataset, H5T_NATIVE_INT, bad[i], space, H5P_DEFAULT, values));
        FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, bad[i], H5S_ALL, H5P_DEFAULT, values));
        FAILS(H5Dwrite(dataset, bad[i], space, space, H5P_DEFAULT, values));
        FAILS(H5Dwrite(bad[i], H5T_NATIVE_INT, space, space, H5P_DEFAULT, values));
        FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, space, space, bad[i], values));
        FAILS(H5Dcreate2(file, "y", bad[i], space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        FAILS(H5Dcreate2(file, "y", H5T_NATIVE_INT, bad[i], H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    }
    FAILS(H5Dread(dataset, H5T_NATIVE_INT, space, H5S_BLOCK, H5P_DEFAULT, values));
    FAILS(H5Dread(dataset, H5T_NATIVE_INT, H5S_PLIST, space, H5P_DEFAULT, values));
    CLOSE(dataset, space, file);
}

static void fail_three_ways(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), closed = select_range(4, 0, 4);
    hid_t dataset = create_series(file, "x", H5D_CONTIGUOUS, 4);
    int values[4];
    MUST(H5Dread(dataset, H5T_NATIVE_INT, closed, closed, H5P_DEFAULT, values));
    CLOSE(closed);
    FAILS(H5Fopen("missing.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    FAILS(H5Dopen2(file, "missing", H5P_DEFAULT));
    FAILS(H5Dread(dataset, H5T_NATIVE_INT, closed, closed, H5P_DEFAULT, values));
    show(dataset);
    CLOSE(dataset, file);
}

static void silenced_errors(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    fail_three_ways();
    failed_object_calls();
    failed_transfers();
    H5E_auto2_t handler;
    MUST(H5Eget_auto2(H5E_DEFAULT, &handler, NULL));
    printf("still silenced: %d\n", handler == NULL);
}

static herr_t old_style_handler(void *context)
{
    handler_calls++;
    printf("  handler(%s)\n", (const char *)context);
    return 0;
}

static void version_1_error_handler(void)
{
    H5Eset_auto1(old_style_handler, "v1");
    fail_three_ways();
    H5E_auto1_t handler;
    void *context;
    MUST(H5Eget_auto1(&handler, &context));
    printf("still ours: %d, %s\n", handler == old_style_handler, (const char *)context);
}

/* h5san explains these on stderr, but HDF5 fails them by itself. */
static void diagnosed_selections_that_hdf5_rejects(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), past = select_range(8, 6, 4);
    hid_t dataset = create_series(file, "x", H5D_CHUNKED, 8), four = select_range(4, 0, 4);
    hid_t stale = select_range(4, 4, 4), larger = select_range(12, 10, 4);
    hid_t lists[] = {H5P_DEFAULT, H5Pcreate(H5P_DATASET_XFER)};
    int values[16] = {0};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, four, past, lists[i], values));
        FAILS(H5Dread(dataset, H5T_NATIVE_INT, past, four, lists[i], values));
        FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, four, H5S_ALL, lists[i], values));
        FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, four, stale, lists[i], values));
        FAILS(H5Dwrite(dataset, H5T_NATIVE_INT, four, larger, lists[i], values));
    }
    FAILS(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, SIZES(10), 8, values));
    show(dataset);
    CLOSE(lists[1], larger, stale, four, dataset, past, file);
}

int main(int argc, char **argv)
{
    static const struct scenario probes[] = {
        SCENARIO(failed_opens),
        SCENARIO(failed_object_calls),
        SCENARIO(failures_that_are_looked_into),
        SCENARIO(failed_transfers),
        SCENARIO(failed_system_call_in_a_transfer),
        SCENARIO(bad_ids),
        SCENARIO(silenced_errors),
        SCENARIO(version_1_error_handler),
        SCENARIO(diagnosed_selections_that_hdf5_rejects),
    };
    return run_probe(probes, LENGTH(probes), argv[argc - 1]);
}
