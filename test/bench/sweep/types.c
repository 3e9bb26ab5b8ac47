/* Cases on reads and writes of other types than plain doubles. */
#include "sweep.h"

static void typed(hid_t stored, hsize_t length)
{
    empty_file();
    dataset = keep(new_dataset(file, "data", stored, length, 0));
    file_space = keep(H5Dget_space(dataset));
}

static hid_t record_type(bool is_reversed)
{
    hid_t made = keep(H5Tcreate(H5T_COMPOUND, size * sizeof *values));

    for (hsize_t i = 0; i < size; i++)
        MUST(H5Tinsert(made, numbered("field", is_reversed ? size - 1 - i : i), i * sizeof *values,
                       DOUBLE));
    return made;
}

static void records(void)
{
    typed(type = record_type(false), 4);
}

static void many_records(void)
{
    typed(type = record_type(false), 1 << 10);
}

static void reordered_records(void)
{
    typed(record_type(true), 4);
    type = record_type(false);
}

static void narrowed(void)
{
    typed(H5T_NATIVE_FLOAT, size);
    type = DOUBLE;
}

static void write_and_read_typed(void)
{
    MUST(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Dread(dataset, type, H5S_ALL, H5S_ALL, PLAIN, values));
}

static void create_typed(void)
{
    dataset = new_dataset(file, numbered("new", number), type, 4, 0);
    MUST(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, PLAIN, values));
    MUST(H5Dclose(dataset));
}

static void commit_type(void)
{
    hid_t copy = MUST(H5Tcopy(type));

    MUST(H5Tcommit2(file, numbered("type", number), copy, PLAIN, PLAIN, PLAIN));
    MUST(H5Tclose(copy));
}

static void strings(void)
{
    type = keep(H5Tcopy(H5T_C_S1));
    MUST(H5Tset_size(type, H5T_VARIABLE));
    typed(type, size);
}

static void write_and_read_strings(void)
{
    const char *texts[size];

    for (hsize_t i = 0; i < size; i++)
        texts[i] = "some words";
    MUST(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, PLAIN, texts));
    MUST(H5Dread(dataset, type, H5S_ALL, H5S_ALL, PLAIN, texts));
    MUST(H5Treclaim(type, file_space, PLAIN, texts));
}

const struct sweep_case type_cases[] = {
    {"compound", "members", 3, records, write_and_read_typed, 100, SHRINKS},
    {"large-compound", "members", 3, many_records, write_and_read_typed, 10, SHRINKS},
    {"reordered-compound", "members", 3, reordered_records, write_and_read_typed, 100, SHRINKS},
    {"create-compound", "members", 3, records, create_typed, 30, SHRINKS},
    {"commit-type", "members", 3, records, commit_type, 30, SHRINKS},
    {"narrowed", "elements", 100, narrowed, write_and_read_typed, 100, SHRINKS},
    {"strings", "strings", 5, strings, write_and_read_strings, 100, SHRINKS},
    {NULL}};
