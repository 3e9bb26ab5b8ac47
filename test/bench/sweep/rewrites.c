/* Two ranks that keep writing new values to one attribute, each of which they are compared by. */
#define _POSIX_C_SOURCE 200809L

#include "sweep.h"

#include <string.h>

#ifdef H5_HAVE_PARALLEL
/* In a file of its own, so that no case finds the journal as another left it. */
static void attribute_of(hid_t stored, hid_t in_memory, hsize_t length)
{
    static hsize_t files;

    file = keep(shared_file(numbered("rewritten", files++)));
    type = in_memory;
    *ids = keep(H5Acreate2(file, "latest", stored, keep(line_space(length)), PLAIN, PLAIN));
}

static void doubles(void)
{
    attribute_of(DOUBLE, DOUBLE, size);
}

static void integers(void)
{
    attribute_of(H5T_NATIVE_INT, H5T_NATIVE_INT, size);
}

static void stamps(void)
{
    attribute_of(H5T_NATIVE_INT64, H5T_NATIVE_INT64, size);
}

static void narrowed(void)
{
    attribute_of(H5T_NATIVE_FLOAT, DOUBLE, size);
}

static void records(void)
{
    hid_t record = keep(H5Tcreate(H5T_COMPOUND, 2 * sizeof *values));

    MUST(H5Tinsert(record, "time", 0, DOUBLE));
    MUST(H5Tinsert(record, "energy", sizeof *values, DOUBLE));
    attribute_of(record, record, size);
}

static void text(void)
{
    hid_t string = keep(H5Tcopy(H5T_C_S1));

    MUST(H5Tset_size(string, size));
    attribute_of(string, string, 1);
}

static void write_to(hid_t attribute)
{
    *values = (double)number / 4;
    MUST(H5Awrite(attribute, type, values));
}

/* Past the journal's horizon, where a long run spends its time. */
static void doubles_much_later(void)
{
    doubles();
    for (number = 1 << 20; number < (1 << 20) + 4200; number++)
        write_to(*ids);
}

/* The history of ids takes its memory once, for the first thousand of a kind. */
static void doubles_often_opened(void)
{
    doubles();
    for (int i = 0; i < 1100; i++)
        MUST(H5Aclose(MUST(H5Aopen(file, "latest", PLAIN))));
}

static void only_write(void)
{
    write_to(*ids);
}

static void write_and_read(void)
{
    write_to(*ids);
    MUST(H5Aread(*ids, type, values));
}

static void write_and_read_text(void)
{
    static char words[1 << 12];

    stpcpy(words, numbered("step", number));
    MUST(H5Awrite(*ids, type, words));
    MUST(H5Aread(*ids, type, words));
}

static void open_and_write(void)
{
    hid_t opened = MUST(H5Aopen(file, "latest", PLAIN));

    write_to(opened);
    MUST(H5Aclose(opened));
}
#endif

const struct sweep_case rewrite_cases[] = {
#ifdef H5_HAVE_PARALLEL
    {"rewrite-unread", "elements", 1, doubles, only_write, 200, 0},
    {"rewrite-much-later", "elements", 1, doubles_much_later, only_write, 200, 0},
    {"rewrite-integers", "elements", 20, integers, write_and_read, 200, 0},
    {"rewrite-stamps", "elements", 20, stamps, write_and_read, 200, 0},
    {"rewrite-narrowed", "elements", 20, narrowed, write_and_read, 200, 0},
    {"rewrite-records", "records", 2, records, write_and_read, 200, 0},
    {"rewrite-text", "bytes", 20, text, write_and_read_text, 200, 0},
    {"rewrite-reopened", "elements", 20, doubles_often_opened, open_and_write, 200, 0},
#endif
    {NULL}};
