/* Judges each recorded buffer by the variable that holds it. */
#include "checks/buffers/report/buffer_use.h"
#include "checks/buffers/report/mentions.h"
#include "model/language.h"
#include "model/overrun.h"

extern const struct report_checker variables_checker;

/* The largest object at `address`. `fits` is set if any holds all the touched bytes. */
static bool largest_object(struct buffer_use *use, uint64_t address, struct entry **sources,
                           struct claim *largest, bool *fits)
{
    uint64_t first = use->span[SPAN_POINTER] + use->span[SPAN_FIRST];
    uint64_t length = use->span[SPAN_END] - use->span[SPAN_FIRST];

    *largest = (struct claim){0};
    find_claims(use, address, sources);
    for (const struct claim *claim = use->claims; claim < use->claims + use->claim_count; claim++) {
        *fits |=
            first - claim->start < claim->size && length <= claim->size - (first - claim->start);
        if (claim->is_certain && claim->size > largest->size)
            *largest = *claim;
    }
    return largest->size;
}

static void judge_size(struct buffer_use *use, struct entry **sources, struct findings *out)
{
    uint64_t pointer = use->span[SPAN_POINTER];
    struct claim object;
    struct text words = {0};
    bool fits = false;

    if (use->span[SPAN_FIRST])
        largest_object(use, pointer + use->span[SPAN_FIRST], sources, &object, &fits);
    if (!largest_object(use, pointer, sources, &object, &fits) || fits)
        return;
    bool is_static = !object.variable || !object.variable->frame;
    bool is_shared = object.variable && declared_size(&object.type) < object.size;
    text_format(&words, "the %s %s",
                is_shared   ? "storage that holds"
                : is_static ? "static variable"
                            : "variable",
                object.name);
    struct finding *finding = overrun_finding(
        out, is_static ? "static" : "stack",
        &(struct overrun){use->call, text_string(&words), object.size, pointer - object.start,
                          use->span[SPAN_END], use->span[SPAN_ELEMENTS], use->element_size,
                          (enum reach)field_number(use->fields, "reach"),
                          field_number(use->fields, "reads")});
    const char *type = field_string(use->fields, "type");
    if (object.variable && type) {
        text_clear(&words);
        declared_name(&words, &object.type);
        finding_note(finding, "%s holds %s, and the memory type is %s", object.name,
                     text_string(&words), type);
    }
    text_free(&words);
}

static void submit(const struct buffer_use *use, struct findings *found, const char *file,
                   const char *object)
{
    struct ranks ranks = {0};

    ranks_add(&ranks, use->reader->process->rank);
    for (struct finding *finding; (finding = findings_take(found));) {
        finding_about(finding, file, object);
        finding_about_attribute(finding, field_string(use->fields, "attribute"));
        finding_locate(finding, use->place);
        report_raised_by(report_add(use->reader->report, finding, &ranks), use->reader->process);
    }
    ranks_free(&ranks);
}

static void note_unjudged(const struct buffer_use *use)
{
    struct report *report = use->reader->report;
    const struct location *place = use->place;

    if (!report->buffers_without_variables && location_lacks_lines(place) && place->module)
        report->buffers_without_variables = report_string(report, path_base(place->module));
    report->buffers_without_preload |= field_number(use->fields, "untracked");
}

static bool merge_buffer(struct reader *reader, const struct fields *fields)
{
    struct entry **sources = checker_state(reader->report, &variables_checker);
    struct buffer_use use = {reader, fields, reader_look_up(reader, fields, "site")->location,
                             .element_size = field_number(fields, "element")};
    const char *spelling = field_string(fields, "file"), *api = field_string(fields, "api");
    const char *attribute = field_string(fields, "attribute");
    uint64_t farthest[SPAN_NUMBERS];
    struct findings found = {0};
    struct text call = {0};

    field_numbers(fields, "span", use.span, SPAN_NUMBERS);
    field_numbers(fields, "farthest", farthest, SPAN_NUMBERS);
    if (!use.place || !spelling || !api || !use.element_size)
        return true;
    const char *file = reader_file_name(reader, spelling);
    char *object = reader_with_names(reader, spelling, field_string(fields, "object"));
    text_format(&call, "%s on ", call_name_at(use.place, api).text);
    if (attribute)
        text_format(&call, "attribute %s of ", attribute);
    text_format(&call, "%s in %s", object ? object : "an object", file);
    use.call = text_string(&call);
    note_unjudged(&use);
    judge_size(&use, sources, &found);
    if (!found.first) {
        judge_type(&use, &found);
        judge_terminator(&use, &found);
    }
    if (!found.first && memcmp(use.span, farthest, sizeof farthest) != 0) {
        memcpy(use.span, farthest, sizeof farthest);
        judge_size(&use, sources, &found);
    }
    submit(&use, &found, file, object);
    text_free(&call);
    free(object);
    return true;
}

static void forget_variables(struct report *report)
{
    sources_free(checker_state(report, &variables_checker));
    variables_release();
}

const struct report_checker variables_checker = {
    .lines = (const struct line_kind[]){{"buffer", merge_buffer}, {NULL}},
    .check = forget_variables,
    .state_size = sizeof(struct entry *)};
