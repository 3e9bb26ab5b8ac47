#include "report/reader.h"

#include "model/libraries.h"
#include "symbol/symbol.h"

enum {
    MOST_FRAMES = 512,
    SHORTEST_DEFINITION = 32 /* bytes of a line */
};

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
    free((void *)reader->datasets);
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

void reader_define_dataset(struct reader *reader, uint64_t id, struct report_dataset *dataset)
{
    if (id > reader->lines.size / SHORTEST_DEFINITION) {
        struct definition *far = must(table_get(&reader->definitions, id, sizeof *far));
        far->dataset = dataset;
        return;
    }
    while (reader->dataset_count <= id)
        must(array_add((void *)&reader->datasets, &reader->dataset_count, sizeof(void *)));
    reader->datasets[id] = dataset;
}

struct report_dataset *reader_dataset_with_id(const struct reader *reader, uint64_t id)
{
    return id < reader->dataset_count ? reader->datasets[id] : reader_defined(reader, id)->dataset;
}

struct report_dataset *reader_dataset(const struct reader *reader, const struct fields *fields)
{
    return reader_dataset_with_id(reader, field_number(fields, "dataset"));
}

/* The module's own word comes first, as it knows the inlined frames. If it has been rebuilt, what
 * the process found out still holds. */
static void fill_frame(struct location *frame, const struct fields *fields)
{
    const char *file = field_string(fields, "file"), *libraries = field_string(fields, "libraries");

    *frame = (struct location){
        string_copy(field_string(fields, "module")), string_copy(field_string(fields, "build")),
        field_number(fields, "offset"), .is_library = field_number(fields, "library")};
    symbol_resolve(frame, libraries);
    if (frame->file || !file)
        return;
    free(frame->function);
    frame->file = string_copy(file);
    frame->line = (unsigned)field_number(fields, "line");
    frame->function = string_copy(field_string(fields, "function"));
    frame->resolved = true;
    frame->rebuilt = false;
    if (frame->module)
        libraries_judge(frame, libraries);
}

static struct location *frame_from(struct report *report, const struct fields *fields)
{
    static const char *const keys[] = {"module", "build",    "offset",  "file",
                                       "line",   "function", "library", "libraries"};
    uint64_t key = 0;

    if (!field_string(fields, "module") && !field_string(fields, "file"))
        return NULL;
    for (size_t i = 0; i < LENGTH(keys); i++)
        key = hash_string(key, field_string(fields, keys[i]));
    struct known_location *known = must(table_get(&report->locations, key, sizeof *known));
    if (!known->location.module && !known->location.file)
        fill_frame(&known->location, fields);
    return &known->location;
}

static struct location *frame_defined(const struct reader *reader, uint64_t id)
{
    struct location *frame = reader_defined(reader, id)->location;

    return frame && !frame->stack ? frame : NULL;
}

/* A site without frames is just its call site. */
static struct location *place_from(const struct reader *reader, const struct fields *fields)
{
    struct location *frames[MOST_FRAMES];
    struct location *call_site = frame_defined(reader, field_number(fields, "call_site"));
    size_t depth = 0;

    for (const char *id = field_string(fields, "frames"); id && depth < MOST_FRAMES;
         id = strchr(id, ',') ? strchr(id, ',') + 1 : NULL)
        if ((frames[depth] = frame_defined(reader, strtoull(id, NULL, 10))))
            depth++;
    if (!depth || !call_site)
        return frame_from(reader->report, fields);
    uint64_t key = hash_bytes((uintptr_t)call_site, frames, depth * sizeof(void *));
    struct known_location *known = must(table_get(&reader->report->locations, key, sizeof *known));
    if (!known->location.stack) {
        place_make(&known->location, frames, depth, call_site, NULL);
        must(known->location.stack);
        place_identify(&known->location);
    }
    return &known->location;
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
            site->location = reader->report->inspected ? NULL : place_from(reader, fields);
        } else if (strcmp(fields->kind, "frame") == 0) {
            reader_define(reader, fields)->location = frame_from(reader->report, fields);
        } else if (strcmp(fields->kind, "file") == 0) {
            define_file(reader, fields);
        } else {
            return true;
        }
    }
    return false;
}
