/* Uses h5san.h from C. Each scenario prints "name: value" lines. */
#include "scenario.h"
#include "verdict.h"

#include <h5san.h>
#include <inttypes.h>

static const char outside[] = "selection-out-of-extent";

static hid_t create_checked(const char *name, const char *options)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    REQUIRE(h5san_set_fapl(fapl, options) >= 0);
    hid_t file = create_file(name, fapl);
    CLOSE(fapl);
    return file;
}

/* Selects 8..11 of a dataset that has 8 elements. */
static herr_t overrun(hid_t dataset)
{
    static const int values[4];
    hid_t tail = select_range(12, 8, 4);
    herr_t status = H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, tail, H5P_DEFAULT, values);
    hid_t stack = H5Eget_current_stack();
    CLOSE(tail);
    H5Eset_current_stack(stack);
    return status;
}

static void print_last(const char *label, hid_t dataset)
{
    h5san_transfer_t last;
    int found = h5san_last_transfer(dataset, &last);
    if (found != 1) {
        printf("%s: %s\n", label, found ? "error" : "none");
        return;
    }
    REQUIRE(last.seconds >= 0);
    printf("%s: %s %s %s %" PRIu64 " bytes, mode %d '%s%s%s'\n", label,
           last.failed ? "failed" : "good",
           (const char *[]){"sync", "async_inline", "background"}[last.path],
           last.direction == H5SAN_READ ? "read" : "write", last.bytes, last.mode.io_mode,
           last.mode.io_mode_name, last.mode.local_cause_name, last.mode.global_cause_name);
}

static void print_totals(const char *label, hid_t dataset)
{
    h5san_totals_t totals;
    if (h5san_totals(dataset, &totals) < 0) {
        printf("%s: error\n", label);
        return;
    }
    REQUIRE((totals.read_seconds > 0) == (totals.reads > 0));
    REQUIRE((totals.write_seconds > 0) == (totals.writes > 0));
    printf("%s: %" PRIu64 " reads of %" PRIu64 ", %" PRIu64 " writes of %" PRIu64 ", %" PRIu64
           " failed, %" PRIu64 " collective\n",
           label, totals.reads, totals.bytes_read, totals.writes, totals.bytes_written,
           totals.failed, totals.collective);
}

static void registration(void)
{
    hid_t first = h5san_register(), second = h5san_register();
    REQUIRE(first >= 0 && second >= 0);
    int order;
    REQUIRE(H5VLcmp_connector_cls(&order, first, second) >= 0);
    printf("version: %s\nsame class: %d\n", h5san_version(), order == 0);
    REQUIRE(H5VLclose(first) >= 0);
    printf("by name: %d\n", H5VLis_connector_registered_by_name(H5SAN_NAME));
    printf("by value: %d\n", H5VLis_connector_registered_by_value(H5SAN_VALUE));
    REQUIRE(H5VLclose(second) >= 0);

    char name[32];
    hid_t file = create_checked("out.h5", NULL);
    H5VLget_connector_name(file, name, sizeof name);
    printf("connector: %s\n", name);
    CLOSE(file);

    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    h5san_set_fapl(fapl, NULL);
    printf("accessible: %d\n", H5Fis_accessible("out.h5", fapl));
    printf("deleted: %d\n", H5Fdelete("out.h5", fapl));
    CLOSE(fapl);
}

static void transfers(void)
{
    int values[8];
    hid_t file = create_checked("out.h5", NULL), part = select_range(8, 1, 3);
    hid_t x = create_dataset(file, "x", H5T_STD_I64LE, H5D_CHUNKED, 1, SIZES(8));
    print_last("new", x);
    print_totals("new totals", x);
    count_into(x, 1);
    CLOSE(create_series(file, "other", H5D_CHUNKED, 2));
    print_last("written", x);
    H5Dread_async(x, H5T_NATIVE_INT, H5S_BLOCK, part, H5P_DEFAULT, values, H5ES_NONE);
    print_last("read", x);
    overrun(x);
    print_last("overrun", x);
    CLOSE(x);
    x = H5Oopen(file, "x", H5P_DEFAULT);
    print_totals("reopened", x);
    count_into(x, 1);
    print_totals("totals", x);
    CLOSE(x, part, file);
}

static void bad_arguments(void)
{
    hid_t native = H5Pcreate(H5P_FILE_ACCESS), dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_vol(native, H5VL_NATIVE, NULL);
    hid_t file = create_checked("out.h5", NULL), plain = create_file("native.h5", native);
    hid_t unchecked = create_series(plain, "x", H5D_CHUNKED, 8);
    hid_t closed = create_series(file, "x", H5D_CHUNKED, 8);
    CLOSE(closed);
    const char *labels[] = {"native dataset", "closed dataset", "file", "invalid id"};
    const hid_t ids[] = {unchecked, closed, file, H5I_INVALID_HID};
    for (size_t i = 0; i < LENGTH(ids); i++) {
        h5san_transfer_t last;
        h5san_totals_t totals;
        printf("%s: %d %d\n", labels[i], h5san_last_transfer(ids[i], &last) < 0,
               h5san_totals(ids[i], &totals) < 0);
    }
    printf("transfer list: %d\n", h5san_set_fapl(dxpl, NULL) < 0);
    printf("unknown check: %" PRId64 "\n", h5san_finding_count("no-such-check", H5SAN_NOTE));
    printf("frames: %d\n", (int)H5Eget_num(H5E_DEFAULT));
    CLOSE(unchecked, plain, file, dxpl, native);
}

static void error_stack(void)
{
    hid_t file = create_checked("out.h5", NULL), x = create_series(file, "x", H5D_CHUNKED, 8);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    struct verdict before = judge(overrun(x));
    ssize_t frames = H5Eget_num(H5E_DEFAULT);
    h5san_last_transfer(x, &(h5san_transfer_t){0});
    h5san_totals(x, &(h5san_totals_t){0});
    h5san_totals(file, &(h5san_totals_t){0});
    h5san_finding_count(NULL, H5SAN_NOTE);
    h5san_set_callback(NULL, NULL);
    h5san_set_fapl(fapl, NULL);
    hid_t connector = h5san_register();
    printf("verdict: %s\n", before.word);
    printf("frames gained: %d\n", (int)(H5Eget_num(H5E_DEFAULT) - frames));
    printf("same text: %d\n", strcmp(judge(-1).deepest, before.deepest) == 0);
    CLOSE(connector, fapl, x, file);
}

static void options_for_each_file(void)
{
    hid_t files[] = {create_checked("strict.h5", NULL), create_checked("lenient.h5", "enforce=0"),
                     create_checked("later.h5", "")};
    const char *labels[] = {"strict", "lenient", "later"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        hid_t x = create_series(files[i], "x", H5D_CHUNKED, 9);
        printf("%s: %s\n", labels[i], judge(overrun(x)).word);
        CLOSE(x, files[i]);
    }
    printf("findings: %" PRId64 "\n", h5san_finding_count(outside, H5SAN_ERROR));
}

static void wrong_option(void)
{
    hid_t file = create_checked("out.h5", "enfroce=1 enforce=0");
    hid_t x = create_series(file, "x", H5D_CHUNKED, 9);
    printf("verdict: %s\n", judge(overrun(x)).word);
    CLOSE(x, file);
}

struct listener {
    int calls;
    hid_t file;
};

static void on_finding(const h5san_finding_t *finding, void *context)
{
    struct listener *listener = context;
    if (listener->calls++)
        return;
    printf("check: %s\nseverity: %d\nmessage: %s\n", finding->check, (int)finding->severity,
           finding->message);
    printf("file: %s\nobject: %s\nhelp: %s\n", finding->file, finding->object, finding->help);
    printf("source: %s\nline: %u\nfunction: %s\nnotes: ", finding->source_file, finding->line,
           finding->function);
    for (size_t i = 0; i < finding->note_count; i++)
        printf("%s%s", i ? " | " : "", finding->notes[i]);
    puts("");
    /* A callback may use HDF5 and h5san. */
    hid_t log = create_series(listener->file, "log", H5D_CONTIGUOUS, 2);
    print_last("inside", log);
    CLOSE(log);
}

static void findings(void)
{
    hid_t file = create_checked("out.h5", NULL), x = create_series(file, "x", H5D_CHUNKED, 8);
    hid_t grid = create_dataset(file, "grid", H5T_NATIVE_INT, H5D_CONTIGUOUS, 2, SIZES(4, 6));
    struct listener listener = {.file = file};
    printf("at first: %" PRId64 "\n", h5san_finding_count(NULL, H5SAN_NOTE));
    REQUIRE(h5san_set_callback(on_finding, &listener) >= 0);
    const char *verdict = judge(overrun(x)).word;
    printf("verdict: %s\n", verdict);
    for (int i = 0; i < 29; i++)
        overrun(x);
    REQUIRE(h5san_set_callback(NULL, NULL) >= 0);
    hid_t transposed = H5Screate_simple(2, SIZES(6, 4), NULL);
    H5Sselect_hyperslab(transposed, H5S_SELECT_SET, SIZES(1, 0), NULL, SIZES(1, 4), NULL);
    H5Dwrite(grid, H5T_NATIVE_INT, H5S_BLOCK, transposed, H5P_DEFAULT, (int[4]){0});
    printf("callbacks: %d\n", listener.calls);
    printf("errors: %" PRId64 "\n", h5san_finding_count(NULL, H5SAN_ERROR));
    printf("warnings and errors: %" PRId64 "\n", h5san_finding_count(NULL, H5SAN_WARNING));
    printf("mismatches: %" PRId64 "\n", h5san_finding_count("dataspace-mismatch", H5SAN_NOTE));
    printf("grave mismatches: %" PRId64 "\n",
           h5san_finding_count("dataspace-mismatch", H5SAN_ERROR));
    CLOSE(transposed, grid, x, file);
}

static void after_h5close(void)
{
    for (int life = 1; life <= 3; life++) {
        char name[16];
        snprintf(name, sizeof name, "life-%d", life);
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
        hid_t file = create_checked(name, NULL), x = create_series(file, "x", H5D_CHUNKED, 8);
        printf("%s verdict: %s\n", name, judge(overrun(x)).word);
        print_totals(name, x);
        CLOSE(x, file);
        REQUIRE(H5close() >= 0);
    }
    printf("findings: %" PRId64 "\n", h5san_finding_count(outside, H5SAN_ERROR));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(registration),
        SCENARIO(transfers),
        SCENARIO(bad_arguments),
        SCENARIO(error_stack),
        SCENARIO(options_for_each_file),
        SCENARIO(wrong_option),
        SCENARIO(findings),
        SCENARIO(after_h5close),
    };
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return run_scenario(scenarios, LENGTH(scenarios), argv[argc - 1]);
}
