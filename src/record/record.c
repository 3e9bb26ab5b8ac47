#include "record/record.h"

#include "base/clock.h"
#include "base/system.h"
#include "base/table.h"
#include "model/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_COMMAND = 512,
    KEPT_FOR_FINDINGS = 6 << 10,
    NAME_ATTEMPTS = 1000,
    FLAGS_FIELD = 9, /* of /proc/self/stat */
    FORKED_WITHOUT_EXEC = 0x40
};

uint32_t record_generation = 1;
struct mapped_file record_file;
position record_header;
char *record_mapped_header;
uint64_t record_statuses[STATUS_COUNT];
bool record_shows_call;

static struct {
    struct text line, path;
    unsigned state;
    uint64_t synced, lines;
    position final_lines; /* tells a record that was cut between two lines from a whole one */
    bool complained, full;
    bool lost; /* what is added will not reach a reader */
    void (*complain)(const char *format, ...);
} record;

static int create_file(const struct options *options)
{
    struct text *path = &record.path;
    int error = folder_create(options->record_dir);

    for (unsigned attempt = 0; !error && !record_is_open(); attempt++) {
        text_clear(path);
        text_format(path, "%s/%s-%d-%u" RECORD_SUFFIX, options->record_dir, host_name(),
                    (int)getpid(), attempt);
        error = path->failed ? ENOMEM
                             : mapped_file_create(&record_file, path->data, options->record_mmap);
        if (error == EEXIST && attempt < NAME_ATTEMPTS)
            error = 0;
    }
    return error;
}

const char *record_path(void)
{
    return text_string(&record.path);
}

static void read_start(const char *path, char *content, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    memset(content, 0, size);
    if (descriptor < 0)
        return;
    if (read(descriptor, content, size - 1) < 0)
        content[0] = '\0';
    close(descriptor);
}

/* By a Python pool. */
static bool is_spawned(void)
{
    static const char *const pools[] = {"multiprocessing.spawn", "popen_loky_posix"};
    char content[512];

    read_start("/proc/self/cmdline", content, sizeof content);
    for (size_t i = 0; i < LENGTH(pools); i++)
        if (memmem(content, sizeof content, pools[i], strlen(pools[i])))
            return true;
    return false;
}

/* Whether this process was forked, perhaps before it loaded HDF5, or spawned by a pool. */
static bool is_worker(void)
{
    char content[512];

    if (is_spawned())
        return true;
    read_start("/proc/self/stat", content, sizeof content);
    const char *field = strrchr(content, ')');
    for (int number = 2; field && number < FLAGS_FIELD; number++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC;
}

/* The start of the command line, without the program's folder. A pool's spawned worker is part of
 * its parent's command. */
static void add_command_line(struct text *line)
{
    char path[64], words[LONGEST_COMMAND];
    size_t length = sizeof words - 1;

    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)(is_spawned() ? getppid() : getpid()));
    read_start(path, words, sizeof words);
    const char *start = path_base(words);
    while (length && !words[length - 1])
        length--;
    for (size_t i = 0; i < length; i++)
        if (!words[i])
            words[i] = ' ';
    line_string(line, "command_line", *start ? start : NULL);
}

/* `birth` counts clock ticks since the machine started. */
static uint64_t age_of(const struct process_facts *process)
{
    struct timespec now;
    uint64_t birth = process->birth * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));

    clock_gettime(CLOCK_BOOTTIME, &now);
    return birth ? larger(nanoseconds_of(now), birth) - birth : 0;
}

static void write_header(const struct options *options, const struct record_origin *origin)
{
    struct process_facts self, parent;
    uint64_t now = clock_wall();
    uint64_t status[STATUS_COUNT] = {record.state, (uint64_t)launcher_rank() + 1,
                                     (uint64_t)launcher_size(), now};
    struct text *line = record_line(RECORD_MAGIC);

    for (unsigned i = STATUS_TICKS; i < STATUS_COUNT; i++)
        record_statuses[i] = status[i];
    process_look_up(getpid(), &self);
    process_look_up(getppid(), &parent);
    line_number(line, "format", 1);
    size_t counters = line_counters(line, "status", status, STATUS_COUNT);
    line_string(line, "release", H5SAN_VERSION);
    line_string(line, "job", options->job[0] ? options->job : NULL);
    line_number(line, "launch", launcher_job());
    line_string(line, "host", host_name());
    line_numbers(line, "process", (uint64_t[]){(uint64_t)getpid(), self.birth}, 2);
    line_numbers(line, "parent", (uint64_t[]){(uint64_t)getppid(), parent.birth}, 2);
    line_number(line, "forked", origin->forked);
    line_number(line, "worker", is_worker());
    line_number(line, "lags", !record_file.shared);
    line_number(line, "started", now);
    line_number(line, "age", age_of(&self));
    line_string(line, "command", program_invocation_short_name);
    add_command_line(line);
    line_string(line, "hdf5", origin->hdf5);
    line_number(line, "image", origin->image);
    line_number(line, "mpi", origin->follows_mpi);
    size_t lines = line_counters(line, "lines", NULL, 1);
    record_header = record_commit_urgent(counters);
    record.final_lines = position_past(record_header, lines - counters);
    /* Lines without a header are no record. */
    record.lost |= !record_header;
}

void record_open(const struct options *options, const struct record_origin *origin)
{
    /* The parsers of options and suppressions have said themselves what they lost. */
    if (!record.complain)
        memory_ran_out = false;
    record.complain = origin->complain;
    if (record_is_open() || !options->record_dir[0])
        return;
    int error = create_file(options);
    /* The report names other ranks that left no record. */
    if (error && !record.complained && launcher_rank() <= 0) {
        record.complained = true;
        record.complain("cannot write a record in %s: %s; checking goes on without one",
                        options->record_dir, strerror(error));
    }
    if (error)
        return;
    record_generation++;
    write_header(options, origin);
}

struct text *record_line(const char *kind)
{
    line_begin(&record.line, kind);
    return &record.line;
}

struct text *record_brief_line(const char *kind)
{
    const position format = sizeof RECORD_MAGIC "\tformat=" - 1;

    if (record_header && record_file.bytes[format] == '1')
        record_text(format, 1, "2");
    return record_line(kind);
}

static position commit(size_t offset, size_t spare)
{
    size_t start = record_file.used;

    if (!record_is_open() || (record.full && spare))
        return 0;
    int error = record.line.failed
                    ? ENOMEM
                    : mapped_file_append(&record_file, record.line.data, record.line.length, spare);
    record.lines += !error;
    record_mapped_header =
        record_header && record_file.shared ? record_file.bytes + record_header : NULL;
    if (!error)
        return (position)(start + offset);
    record.full |= !record.line.failed;
    record_shortfall("cannot add to the record", error);
    return 0;
}

position record_commit(size_t offset)
{
    return commit(offset, KEPT_FOR_FINDINGS);
}

static void look_for_removal(void)
{
    if (record.lost || !mapped_file_is_removed(&record_file))
        return;
    record.lost = record.full = true;
    record_shortfall("the record has been removed", 0);
}

/* A finding without a position is printed, so it only gets one if a reader is going to see it. */
position record_commit_urgent(size_t offset)
{
    position at = commit(offset, 0);

    if (at && offset) {
        record_sync();
        look_for_removal();
    }
    if (offset && record_header && (!at || record.lost)) {
        record_mark(STATE_LACKS_FINDING, 0);
        record_sync();
    }
    return record.lost ? 0 : at;
}

void record_mark(unsigned set, unsigned clear)
{
    record.state = (record.state | set) & ~clear;
    record_status(STATUS_STATE, record.state);
}

void record_text(position room, size_t width, const char *value)
{
    if (!room)
        return;
    line_fill(record_file.bytes + room, width, value);
    mapped_file_touch(&record_file, room, width);
}

void record_shortfall(const char *what, int error)
{
    record_mark(STATE_PARTIAL, 0);
    if (!record.complained && record.complain)
        record.complain("%s%s%s; the results are partial, but checking goes on", what,
                        error ? ": " : "", error ? strerror(error) : "");
    record.complained = true;
}

void record_hush(void)
{
    record.complained = true;
}

void record_note_written(int error)
{
    if (!error)
        return;
    record.lost = record.full = true;
    record_shortfall("cannot write the record", error);
    /* The header's page is already on the disk, so the mark may still get there. */
    mapped_file_sync(&record_file);
}

void record_sync(void)
{
    if (memory_ran_out && !(record.state & STATE_PARTIAL))
        record_shortfall("cannot keep track of everything", ENOMEM);
    if (!record_is_open() || record_file.shared)
        return;
    /* A collective call is synced when it ends anyway. */
    record_shows_call = record_statuses[STATUS_TICKS] % 2 && !record_statuses[STATUS_STREAM];
    record_note_written(mapped_file_sync(&record_file));
}

void record_note_alive(void)
{
    record_status(STATUS_SEEN, clock_wall());
    record_sync();
}

static _Atomic uint64_t tick_interval = SECOND;

void record_tick_always(void)
{
    tick_interval = 0;
}

ASIDE static void tick(uint64_t now)
{
    record_status(STATUS_SEEN, clock_wall());
    if (now - record.synced < SECOND)
        return;
    record.synced = now;
    record_sync();
}

void record_tick(uint64_t now)
{
    if (RARELY(now - record.synced >= atomic_load_explicit(&tick_interval, memory_order_relaxed)))
        tick(now);
}

void record_heartbeat(void)
{
    record_note_alive();
    record_note_written(mapped_file_send(&record_file));
}

void record_finish(int exit_status)
{
    record_count(record.final_lines, 0, record.lines);
    record_mark(STATE_FINISHED | (exit_status ? STATE_FAILED : 0), 0);
    record_note_alive();
    if (!record_is_open())
        return;
    look_for_removal();
    mapped_file_trim(&record_file);
}

void record_disown(void)
{
    if (record_is_open())
        mapped_file_abandon(&record_file);
    record_generation++;
    record_header = record.final_lines = 0;
    record_mapped_header = NULL;
    record.state = 0;
    record.lines = 0;
    record.full = record.lost = record_shows_call = false;
}
