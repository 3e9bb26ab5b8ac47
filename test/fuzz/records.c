/* Any folder is read and rendered safely. A form feed in the input starts the next record. */
#include "fuzz.h"

#include "render/csv.h"
#include "render/html.h"
#include "render/json.h"
#include "render/junit.h"
#include "render/sarif.h"
#include "render/suppressions.h"
#include "render/text.h"
#include "render/view.h"
#include "report/jobs.h"
#include "report/read.h"

#include <unistd.h>

enum {
    MOST_RECORDS = 4
};

static void (*const formats[])(const struct report *, const struct view *) = {
    render_text, render_json, render_html, render_sarif, render_junit, render_csv, render_baseline};

static char folder[] = "fuzzed-records-XXXXXX";

static const char *path_of(int number)
{
    static char path[64];

    snprintf(path, sizeof path, "%s/%d" RECORD_SUFFIX, folder, number);
    return path;
}

static void remove_folder(void)
{
    rmdir(folder);
}

static int write_records(const uint8_t *at, const uint8_t *end)
{
    int count = 0;

    for (const uint8_t *next; at < end && count < MOST_RECORDS; at = next + (next < end)) {
        FILE *file = fopen(path_of(count++), "w");
        next = memchr(at, '\f', (size_t)(end - at));
        next = next ? next : end;
        assert(file);
        fwrite(at, 1, (size_t)(next - at), file);
        fclose(file);
    }
    return count;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Puts an extreme in place of the next number, which changes of single bytes seldom do. */
static size_t replace_number(uint8_t *data, size_t size, size_t room, size_t from)
{
    static const char *const extremes[] = {"0",
                                           "1",
                                           "2",
                                           "64",
                                           "xffffff",
                                           "x80000000",
                                           "x100000000",
                                           "x7fffffffffffffff",
                                           "x8000000000000000",
                                           "xfffffffffffffffe",
                                           "xffffffffffffffff",
                                           "1,1,1,1"};
    const char *number = extremes[(size_t)random() % LENGTH(extremes)];
    size_t length = strlen(number);

    while (from < size && !(strchr("=,", data[from - 1]) && strchr("x0123456789", data[from])))
        from++;
    size_t to = from;
    while (to < size && !strchr(",\t\n", data[to]))
        to++;
    if (from == size || size - (to - from) + length > room)
        return size;
    memmove(data + from + length, data + to, size - to);
    memcpy(data + from, number, length); // NOLINT(bugprone-not-null-terminated-result)
    return size - (to - from) + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    srandom(seed);
    if (random() % 4 == 0)
        return LLVMFuzzerMutate(data, size, room);
    for (long left = 1 + random() % 8; left && size > 1; left--)
        size = replace_number(data, size, room, 1 + (size_t)random() % (size - 1));
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *nowhere;
    struct report report = {.folder = folder};
    struct text why = {0};

    if (!nowhere) {
        nowhere = fopen("/dev/null", "w");
        assert(nowhere && mkdtemp(folder));
        atexit(remove_folder);
    }
    int count = write_records(data, data + size);
    if (report_find(&report, "all", &why)) {
        report_read(&report);
        for (size_t i = 0; i < LENGTH(formats); i++)
            formats[i](&report, &(struct view){nowhere, .all = size % 2, .max_repeats = 1});
    }
    report_free(&report);
    text_free(&why);
    while (count--)
        unlink(path_of(count));
    return 0;
}
