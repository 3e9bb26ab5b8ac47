#include "report/reader.h"

#include "symbol/symbol.h"

struct name {
    struct entry entry;
    const char *name;
};

static uint64_t label_key(const char *file, const char *label, size_t length)
{
    return hash_bytes(hash_string(0, file), label, length);
}

void reader_open(struct reader *reader, struct report *report, struct process *process)
{
    struct fields fields;

    *reader = (struct reader){.report = report, .process = process};
    lines_open(&reader->lines, process->path);
    while (lines_next(&reader->lines, "named\t", NULL, &fields)) {
        const char *label = field_string(&fields, "label");
        uint64_t key = label_key(field_string(&fields, "file"), label, label ? strlen(label) : 0);
        struct name *name = must(table_get(&reader->names, key, sizeof *name));
        name->name = report_string(report, field_string(&fields, "name"));
    }
    lines_close(&reader->lines);
    lines_open(&reader->lines, process->path);
}

void reader_close(struct reader *reader)
{
    lines_close(&reader->lines);
    table_free(&reader->definitions, NULL);
    table_free(&reader->names, NULL);
    table_free(&reader->renamed_files, NULL);
}

char *reader_with_names(const struct reader *reader, const char *file, const char *string)
{
    struct text out = {0};

    if (!string)
        return NULL;
    /* Without a limit, many labels of one long name would multiply a record's size. */
    for (const char *label, *end;
         reader->names && out.length < LONGEST_VALUE && (label = strstr(string, LABEL_START)) &&
         (end = strchr(label, ')'));
         string = end + 1) {
        const struct name *name =
            table_find(reader->names, label_key(file, label, (size_t)(end + 1 - label)));
        bool known = name && name->name;
        text_append(&out, string, (size_t)((known ? label : end + 1) - string));
        if (known)
            text_add(&out, name->name);
    }
    text_add(&out, string);
    return must(text_take(&out));
}

struct definition *reader_define(struct reader *reader, const struct fields *fields)
{
    return must(
        table_get(&reader->definitions, field_number(fields, "id"), sizeof(struct definition)));
}

const struct definition *reader_defined(const struct reader *reader, uint64_t id)
{
    static const struct definition nothing;
    const struct definition *found = table_find(reader->definitions, id);

    return found ? found : &nothing;
}

const struct definition *reader_look_up(const struct reader *reader, const struct fields *fields,
                                        const char *key)
{
    return reader_defined(reader, field_number(fields, key));
}

static struct location *location_from(struct report *report, const struct fields *fields)
{
    const char *module = field_string(fields, "module"), *file = field_string(fields, "file");
    const char *build = field_string(fields, "build"), *function = field_string(fields, "function");
    uint64_t offset = field_number(fields, "offset"), line = field_number(fields, "line");
    uint64_t key = hash_string(hash_string(hash_mix(hash_mix(0, offset), line), module), build);

    if (!module && !file)
        return NULL;
    struct known_location *known = must(table_get(
        &report->locations, hash_string(hash_string(key, file), function), sizeof *known));
    struct location *location = &known->location;
    if (!location->module && !location->file) {
        *location = (struct location){string_copy(module),
                                      string_copy(build),
                                      offset,
                                      string_copy(file),
                                      file ? string_copy(function) : NULL,
                                      .line = (unsigned)line,
                                      .resolved = file != NULL};
        symbol_resolve(location);
    }
    return location;
}

const char *reader_file_name(const struct reader *reader, const char *name)
{
    const struct name *renamed = table_find(reader->renamed_files, hash_string(0, name));

    return renamed ? renamed->name : name;
}

/* Processes in different folders may use one relative name. It is left to the first such file. */
static void define_file(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;
    struct definition *file = reader_define(reader, fields);
    const char *path = report_string(report, field_string(fields, "path"));
    uint64_t key = hash_string(0, field_string(fields, "name"));
    struct name *first = must(table_get(&report->paths, key, sizeof *first));

    file->file = file->spelling = report_string(report, field_string(fields, "name"));
    if (!first->name)
        first->name = path;
    if (path && path != first->name)
        file->file =
            ((struct name *)must(table_get(&reader->renamed_files, key, sizeof *first)))->name =
                path;
}

bool reader_next(struct reader *reader, const char *skipped, struct fields *fields)
{
    while (lines_next(&reader->lines, "", skipped, fields)) {
        if (strcmp(fields->kind, "site") == 0) {
            struct definition *site = reader_define(reader, fields);
            site->api = report_string(reader->report, field_string(fields, "api"));
            site->location = location_from(reader->report, fields);
        } else if (strcmp(fields->kind, "file") == 0) {
            define_file(reader, fields);
        } else {
            return true;
        }
    }
    return false;
}
