#include "render/sarif.h"

#include "render/embedded.h"
#include "render/json.h"
#include "render/manual.h"
#include "render/verdict.h"
#include "report/problems.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

#define ROOT_NAME "SRCROOT"

struct sarif {
    struct json json;
    char *root; /* the working directory; NULL if it is gone */
    const char *command;
    struct entry *occurrences; /* of each fingerprint so far */
    unsigned *numbers;         /* of the findings' fingerprints; 0 for one that has none yet */
    bool names_commands;
};

struct occurrence {
    struct entry entry;
    unsigned count;
};

static const char *const levels[SEVERITY_COUNT] = {"note", "note", "warning", "error"};

/* In a message, braces mark a placeholder and [words](target) a link. */
static void add_plain(struct text *out, const char *string)
{
    struct text visible = {0};
    bool reads_as_link = strstr(string, "](");

    text_visible(&visible, string);
    for (const char *at = text_string(&visible); *at; at++) {
        if (*at == '{' || *at == '}')
            text_append(out, at, 1);
        else if (reads_as_link && strchr("[]\\", *at))
            text_add(out, "\\");
        text_append(out, at, 1);
    }
    text_free(&visible);
}

static void add_message(struct json *json, const char *key, struct text *message)
{
    json_open(json, key, '{');
    json_take(json, "text", message);
    json_close(json, '}');
}

static void add_rule(struct json *json, enum check check)
{
    struct text words = {0};

    json_open(json, NULL, '{');
    json_string(json, "id", check_name(check));
    manual_summary(&words, check);
    add_message(json, "shortDescription", &words);
    manual_summary(&words, check);
    add_message(json, "fullDescription", &words);
    manual_text(&words, check);
    add_message(json, "help", &words);
    json_open(json, "defaultConfiguration", '{');
    json_string(json, "level", levels[check_severity(check)]);
    json_close(json, '}');
    json_close(json, '}');
}

static void add_tool(struct json *json)
{
    json_open(json, "tool", '{');
    json_open(json, "driver", '{');
    json_string(json, "name", "h5san");
    json_string(json, "version", H5SAN_VERSION);
    json_open(json, "rules", '[');
    for (enum check check = 0; check < CHECK_COUNT; check++)
        add_rule(json, check);
    json_close(json, ']');
    json_close(json, '}');
    json_close(json, '}');
}

static void add_encoded(struct text *uri, const char *path)
{
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_format(uri, (*at < 0x80 && isalnum(*at)) || strchr("/-._~", *at) ? "%c" : "%%%02X",
                    *at);
}

/* Relative for a file under the working directory, whatever links or ".." the compiler saw. */
static void add_uri(struct text *uri, const char *root, const char *path)
{
    char *real = realpath(path, NULL);
    size_t length = root && root[1] ? strlen(root) : 0;

    path = real ? real : path;
    if (root && strncmp(path, root, length) == 0 && path[length] == '/')
        path += length + 1;
    else if (*path == '/')
        text_add(uri, "file://");
    add_encoded(uri, path);
    free(real);
}

static void add_physical_location(struct sarif *sarif, const char *path, unsigned line)
{
    struct json *json = &sarif->json;
    struct text uri = {0};

    add_uri(&uri, sarif->root, path);
    json_open(json, "physicalLocation", '{');
    json_open(json, "artifactLocation", '{');
    if (!string_starts(text_string(&uri), "file:"))
        json_string(json, "uriBaseId", ROOT_NAME);
    json_take(json, "uri", &uri);
    json_close(json, '}');
    if (line) {
        json_open(json, "region", '{');
        json_number(json, "startLine", line);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void add_logical_location(struct json *json, const struct location *location)
{
    if (!location->function)
        return;
    json_open(json, "logicalLocations", '[');
    json_open(json, NULL, '{');
    json_string(json, "name", location->function);
    if (location->qualified)
        json_string(json, "fullyQualifiedName", location->qualified);
    json_string(json, "kind", "function");
    json_close(json, '}');
    json_close(json, ']');
}

/* GitHub rejects the whole upload for one result without a location, so something stands in. */
static void add_place(struct sarif *sarif, const struct finding *finding)
{
    const struct location *location = location_or_nowhere(finding->location);
    const char *const paths[] = {location->file, location->module, finding->file, sarif->command,
                                 "unknown"};
    size_t i = 0;

    while (!paths[i] || !*paths[i])
        i++;
    add_physical_location(sarif, paths[i], i == 0 ? location->line : 0);
    add_logical_location(&sarif->json, location);
}

static void add_frame(struct sarif *sarif, const struct location *frame)
{
    struct json *json = &sarif->json;

    json_open(json, NULL, '{');
    json_open(json, "location", '{');
    if (frame->file && *frame->file)
        add_physical_location(sarif, frame->file, frame->line);
    add_logical_location(json, frame);
    json_close(json, '}');
    if (frame->module)
        json_string(json, "module", frame->module);
    json_open(json, "properties", '{');
    json_bool(json, "library", frame->is_library);
    json_close(json, '}');
    json_close(json, '}');
}

static void add_stack(struct sarif *sarif, const struct location *location)
{
    struct json *json = &sarif->json;

    if (!location)
        return;
    json_open(json, "stacks", '[');
    json_open(json, NULL, '{');
    json_open(json, "frames", '[');
    for (struct stack_walk walk = {location}; stack_next(&walk);)
        add_frame(sarif, walk.frame);
    json_close(json, ']');
    json_close(json, '}');
    json_close(json, ']');
}

/* Leaves out what changes while the fault stays: the line number, the folder of the checkout, the
 * numbers in the message and the HDF5 file's name. */
static uint64_t fingerprint_of(const struct finding *finding)
{
    const struct location *site = call_site_of(finding->location);
    uint64_t key = hash_string(0, finding_check_name(finding));

    key = hash_string(key, site->file ? path_base(site->file) : NULL);
    return hash_string(hash_string(key, site->function), finding->object);
}

static unsigned next_occurrence(struct entry **table, uint64_t key)
{
    return ++((struct occurrence *)must(table_get(table, key, sizeof(struct occurrence))))->count;
}

/* Stored fingerprints count findings by call site. So those that differ only in their callers get
 * their numbers after all the others, in add_fingerprint. */
static void number_findings(struct sarif *sarif, const struct report *report,
                            const struct view *view)
{
    struct entry *distinct = NULL;

    sarif->numbers = must(calloc(report->finding_count + 1, sizeof *sarif->numbers));
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = report->sorted_findings[i]->finding;
        uint64_t print = fingerprint_of(finding), key = hash_mix(print, finding->severity);
        key = hash_mix(key, location_hash(call_site_of(finding->location)));
        key = hash_string(hash_string(key, finding->message), finding->file);
        if (view_shows(view, report, report->sorted_findings[i]) &&
            next_occurrence(&distinct, key) == 1)
            sarif->numbers[i] = next_occurrence(&sarif->occurrences, print);
    }
    table_free(&distinct, NULL);
}

static void add_fingerprint(struct sarif *sarif, const struct report_finding *item)
{
    struct text print = {0};
    uint64_t key = fingerprint_of(item->finding);
    unsigned number = sarif->numbers[item->index];

    text_format(&print, "%016" PRIx64 ":%u", key,
                number ? number : next_occurrence(&sarif->occurrences, key));
    json_open(&sarif->json, "partialFingerprints", '{');
    json_take(&sarif->json, "h5san/v1", &print);
    json_close(&sarif->json, '}');
}

static void add_line(struct text *message, const char *label, const char *string)
{
    if (!string)
        return;
    text_format(message, "\n%s: ", label);
    add_plain(message, string);
}

static void add_consequences(struct sarif *sarif, const struct problem *problem)
{
    struct json *json = &sarif->json;
    struct text message = {0};

    if (!problem->consequence_count)
        return;
    json_open(json, "relatedLocations", '[');
    for (size_t i = 0; i < problem->consequence_count; i++) {
        const struct finding *finding = problem_finding(problem->consequences[i]);
        json_open(json, NULL, '{');
        json_number(json, "id", i + 1);
        add_place(sarif, finding);
        text_format(&message, "then %s: ", finding_check_name(finding));
        add_plain(&message, finding->message);
        add_message(json, "message", &message);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_result(struct sarif *sarif, const struct problem *problem)
{
    const struct finding *finding = problem_finding(problem);
    struct json *json = &sarif->json;
    struct text message = {0}, subjects = {0};

    problem_subjects(&subjects, problem);
    add_plain(&message, finding->message);
    add_line(&message, "affects", subjects.data);
    add_line(&message, "command", sarif->names_commands ? problem->commands.first[0] : NULL);
    for (size_t i = 0; i < finding->note_count; i++)
        add_line(&message, "note", finding->notes[i]);
    add_line(&message, "help", finding->help);
    json_open(json, NULL, '{');
    json_string(json, "ruleId", finding_check_name(finding));
    if (!finding->unknown_check)
        json_number(json, "ruleIndex", finding->check);
    json_string(json, "level", levels[problem->severity]);
    add_message(json, "message", &message);
    json_open(json, "locations", '[');
    json_open(json, NULL, '{');
    add_place(sarif, finding);
    json_close(json, '}');
    json_close(json, ']');
    add_stack(sarif, finding->location);
    add_consequences(sarif, problem);
    add_fingerprint(sarif, problem->items[0]);
    json_number(json, "occurrenceCount", larger(problem->count, 1));
    json_open(json, "properties", '{');
    json_string(json, "severity", severity_name(problem->severity));
    json_string(json, "file", finding->file);
    json_string(json, "object", finding->object);
    json_take(json, "subjects", &subjects);
    json_string(json, "command", problem->commands.first[0]);
    json_ranks_in_words(json, &problem->ranks);
    json_close(json, '}');
    json_close(json, '}');
}

static void add_root(struct json *json, const char *root)
{
    struct text uri = {0};

    text_add(&uri, "file://");
    add_encoded(&uri, root);
    text_add(&uri, root[1] ? "/" : "");
    json_open(json, "originalUriBaseIds", '{');
    json_open(json, ROOT_NAME, '{');
    json_take(json, "uri", &uri);
    json_close(json, '}');
    json_close(json, '}');
}

/* An empty list of results must not pass for a clean run if the run was not whole. */
static void add_invocation(struct json *json, const struct report *report)
{
    struct text troubles = {0};

    render_troubles(&troubles, report);
    json_open(json, "invocations", '[');
    json_open(json, NULL, '{');
    json_bool(json, "executionSuccessful", !troubles.length);
    if (troubles.length) {
        json_open(json, "toolExecutionNotifications", '[');
        json_open(json, NULL, '{');
        json_string(json, "level", "error");
        add_message(json, "message", &troubles);
        json_close(json, '}');
        json_close(json, ']');
    }
    json_close(json, '}');
    json_close(json, ']');
}

void render_sarif(const struct report *report, const struct view *view)
{
    struct text out = {0};
    struct sarif sarif = {.json = {.out = &out},
                          .root = getcwd(NULL, 0),
                          .command = report->inspected ? "h5san" : report->processes[0].command};
    struct json *json = &sarif.json;

    sarif.names_commands = report->names_commands;
    number_findings(&sarif, report, view);
    json_open(json, NULL, '{');
    json_string(json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_string(json, "version", "2.1.0");
    json_open(json, "runs", '[');
    json_open(json, NULL, '{');
    add_tool(json);
    add_invocation(json, report);
    if (sarif.root)
        add_root(json, sarif.root);
    json_open(json, "results", '[');
    for (size_t i = 0; i < report->problem_count; i++) {
        if (view_shows_problem(view, report, report->problems[i]))
            add_result(&sarif, report->problems[i]);
        render_flush(&out, view);
    }
    json_close(json, ']');
    json_close(json, '}');
    json_close(json, ']');
    json_close(json, '}');
    render_flush(&out, view);
    table_free(&sarif.occurrences, NULL);
    free(sarif.numbers);
    free(sarif.root);
    text_free(&out);
}
