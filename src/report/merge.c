#include "report/merge.h"

#include "record/finding_data.h"
#include "report/calls.h"
#include "report/check.h"
#include "report/last_notes.h"
#include "report/ledger_lines.h"
#include "report/timeline.h"

enum {
    LINES_PER_PROGRESS = 4096
};

static const char *or_empty(const char *string)
{
    return string ? string : "";
}

/* A finding's line, for the `also` lines that come after it. */
struct numbered {
    struct entry entry;
    struct report_finding *item;
    struct finding *held; /* the filter has admitted none of its names so far */
    uint64_t seen[SEEN_COUNTERS];
};

static void submit(struct reader *reader, struct numbered *line)
{
    struct rank_run run = {reader->process->rank, reader->process->rank};

    line->item =
        report_add(reader->report, line->held, &(struct ranks){&run, run.first != NO_RANK});
    line->held = NULL;
    if (line->item) {
        line->item->is_loud |= line->seen[SEEN_SHOWN] != 0;
        report_raised_by(line->item, reader->process);
        keep_if_latest(reader->process, line->item, line->seen);
    }
}

static void free_numbered(void *line)
{
    finding_free(((struct numbered *)line)->held);
}

static bool merge_also(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;
    struct numbered *line = table_find(reader->findings, field_number(fields, "finding"));
    const char *spelling = field_string(fields, "file");
    char *object = reader_with_names(reader, spelling, field_string(fields, "object"));
    struct subject subject = {report_string(report, reader_file_name(reader, spelling)),
                              report_string(report, object)};

    free(object);
    if (!line || !filter_admits(&report->filter, subject.file, subject.object))
        return true;
    /* One that has names of its own would speak of what the filter leaves out. */
    if (line->held && !line->held->file && !line->held->object) {
        finding_about(line->held, subject.file, subject.object);
        line->held->count = 1;
        submit(reader, line);
    }
    struct report_finding *item = line->item;
    if (item && (subject.file || subject.object))
        *(struct subject *)must(array_add(&item->further, &item->further_count, sizeof subject)) =
            subject;
    else if (item)
        item->has_unnamed = true;
    return true;
}

/* The name is padded with spaces. */
static void note_latest(struct finding *finding, const char *name)
{
    size_t length = name ? strlen(name) : 0;

    while (length && name[length - 1] == ' ')
        length--;
    if (length)
        finding_note(finding, "the last name tried was %.*s", (int)length, name);
}

static bool merge_finding(struct reader *reader, const struct fields *fields)
{
    const char *file = field_string(fields, "file");
    const char *name = or_empty(field_string(fields, "check"));
    const char *rating = or_empty(field_string(fields, "severity"));
    enum check check = check_find(name);
    enum severity severity = severity_find(rating);
    uint64_t seen[SEEN_COUNTERS];

    if (!*name || !*rating || !field_string(fields, "message"))
        return false;
    /* All that it counted was later explained by other findings. */
    if (field_numbers(fields, "seen", seen, LENGTH(seen)) && !seen[SEEN_COUNT])
        return true;
    struct finding *finding = must(malloc(sizeof *finding));
    *finding = (struct finding){
        .check = check,
        .unknown_check = check == CHECK_COUNT ? report_unknown_name(reader->report, name) : NULL,
        .severity = severity == SEVERITY_COUNT ? SEVERITY_ERROR : severity,
        .message = reader_with_names(reader, file, field_string(fields, "message")),
        .help = reader_with_names(reader, file, field_string(fields, "help")),
        .file = string_copy(reader_file_name(reader, file)),
        .object = reader_with_names(reader, file, field_string(fields, "object")),

        .location = reader_look_up(reader, fields, "site")->location,
        .count = seen[SEEN_COUNT]};
    for (size_t i = 0; i < fields->count && finding->note_count < MAX_NOTES; i++)
        if (strcmp(fields->items[i].key, "note") == 0)
            finding->notes[finding->note_count++] =
                reader_with_names(reader, file, fields->items[i].value);
    note_latest(finding, field_string(fields, "latest"));
    finding_data_read(finding, fields);
    if (severity == SEVERITY_COUNT)
        finding_note(finding, "recorded with the severity '%s', which this h5san does not know",
                     rating);

    struct numbered *line =
        must(table_get(&reader->findings, field_number(fields, "number"), sizeof *line));
    finding_free(line->held);
    line->held = finding;
    line->item = NULL;
    memcpy(line->seen, seen, sizeof seen);
    if (filter_admits(&reader->report->filter, finding->file, finding->object))
        submit(reader, line);
    return true;
}

/* The header is read again, so that it is as recent as the counters after it. */
static bool merge_header(struct reader *reader, const struct fields *fields)
{
    struct process *process = reader->process;

    if (reader->lines.number > 1)
        return false;
    reader->lines.promised = field_number(fields, "lines");
    field_numbers(fields, "status", process->status, STATUS_COUNT);
    process->state = (unsigned)process->status[STATUS_STATE];
    process->running &= !(process->state & STATE_FINISHED);
    return true;
}

static bool merge_disabled(struct reader *reader, const struct fields *fields)
{
    reader->report->disabled |= checks_matching(or_empty(field_string(fields, "check")));
    return true;
}

/* Every rank records the same rules. */
static bool merge_suppression(struct reader *reader, const struct fields *fields)
{
    const char *rule = or_empty(field_string(fields, "rule"));
    uint64_t line = field_number(fields, "line"), key = hash_string(line, rule);
    struct text ignored = {0};

    if (!table_find(reader->report->rules, key)) {
        must(table_add(&reader->report->rules, key, sizeof(struct entry)));
        suppressions_add(&reader->report->suppressions, rule, field_string(fields, "origin"),
                         (unsigned)line, &ignored);
    }
    text_free(&ignored);
    return true;
}

static bool merge_limited(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;
    const char *reason = report_string(report, field_string(fields, "reason"));
    bool is_new = reason && report->limit_count < LENGTH(report->limits);

    for (size_t i = 0; is_new && i < report->limit_count; i++)
        is_new = report->limits[i] != reason;
    if (is_new)
        report->limits[report->limit_count++] = reason;
    return true;
}

static bool merge_loss(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;

    *(struct loss *)must(array_add(&report->losses, &report->loss_count, sizeof(struct loss))) =
        (struct loss){report_string(report, or_empty(field_string(fields, "file"))),
                      report_string(report, or_empty(field_string(fields, "object"))),
                      field_number(fields, "elements"),
                      field_number(fields, "lost"),
                      report_string(report, field_string(fields, "where")),
                      report_string(report, field_string(fields, "cut"))};
    return true;
}

static void conclude(const struct reader *reader)
{
    struct process *process = reader->process;
    const struct definition *site = reader_defined(reader, process->status[STATUS_SITE]);
    const struct report_dataset *dataset =
        reader_dataset_with_id(reader, process->status[STATUS_DATASET]);

    if (process_is_in_mpi(process)) {
        const struct definition *wait = reader_defined(reader, process->status[STATUS_MPI_SITE]);
        process->mpi_api = wait->api;
        process->mpi_location = wait->location;
    }
    process->api = site->api;
    process->location = site->location;
    process->file = dataset ? dataset->file : NULL;
    process->object = dataset ? dataset->name : NULL;
    process->cut = reader->lines.cut;
    process->problem =
        reader->lines.problem[0] ? report_string(reader->report, reader->lines.problem) : NULL;
}

static const struct line_kind *kind_among(const struct line_kind *kinds, const char *name)
{
    for (; kinds && kinds->name; kinds++)
        if (strcmp(kinds->name, name) == 0)
            return kinds;
    return NULL;
}

static const struct line_kind *kind_named(const char *name)
{
    static const struct line_kind common[] = {{"next", merge_next},
                                              {"once", merge_once},
                                              {"io", merge_io},
                                              {"calls", merge_calls},
                                              {"arrivals", merge_arrivals},
                                              {"dataset", merge_dataset},
                                              {"finding", merge_finding},
                                              {"also", merge_also},
                                              {"timeline", merge_timeline},
                                              {"traceback", merge_traceback},
                                              {"disabled", merge_disabled},
                                              {"limited", merge_limited},
                                              {"loss", merge_loss},
                                              {"suppression", merge_suppression},
                                              {RECORD_MAGIC, merge_header},
                                              {0}};
    const struct line_kind *kind = kind_among(common, name);

    for (const struct report_checker *const *checker = report_checkers; !kind && *checker;
         checker++)
        kind = kind_among((*checker)->lines, name);
    return kind;
}

void reader_merge(struct report *report, struct process *process, size_t done)
{
    struct reader reader;
    struct fields fields;

    const struct line_kind *kind = NULL;

    reader_open(&reader, report, process);
    while (reader_next(&reader, "step", &fields)) {
        if (!kind || strcmp(kind->name, fields.kind) != 0)
            kind = kind_named(fields.kind);
        if (report->progress && reader.lines.number % LINES_PER_PROGRESS == 1)
            report->progress(done * 1000 + lines_thousandths(&reader.lines),
                             report->process_count * 1000 + 1);
        if (kind && !kind->merge(&reader, &fields))
            lines_reject(&reader.lines, "is corrupt, or from a newer h5san");
    }
    conclude(&reader);
    table_free(&reader.findings, free_numbered);
    reader_close(&reader);
}
