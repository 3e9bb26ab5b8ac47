#include "model/dimensions.h"
#include "model/libraries.h"
#include "render/html_parts.h"
#include "render/json.h"
#include "render/manual.h"
#include "render/source.h"
#include "report/problems.h"

enum {
    PROBLEMS_SHOWN = 100,
    HIDDEN_SHOWN = 5,
    FINDINGS_SHOWN = 30, /* of one problem */
    FRAMES_QUOTED = 8,
    CONTEXT_LINES = 2
};

static void add_frame_members(struct json *json, const struct location *frame)
{
    json_string(json, "function", frame->qualified ? frame->qualified : frame->function);
    if (frame->file) {
        json_string(json, "file", frame->file);
        json_number(json, "line", frame->line);
    } else {
        json_string(json, "module", frame->module);
        json_number(json, "offset", frame->offset);
    }
    if (frame->is_library) {
        struct text name = {0};
        library_name(&name, frame);
        json_bool(json, "library", true);
        json_take(json, "library_name", &name);
    }
}

void html_frame(struct json *json, const char *key, const struct location *frame)
{
    json_open(json, key, '{');
    add_frame_members(json, frame);
    json_close(json, '}');
}

void html_callers(struct json *json, const char *key, const struct location *place)
{
    size_t count = 0;

    json_open(json, key, '[');
    for (struct stack_walk walk = {place}; stack_next(&walk);) {
        if (!walk.frame->is_library) {
            html_frame(json, NULL, walk.frame);
            count++;
        }
    }
    if (place && !count)
        html_frame(json, NULL, place);
    json_close(json, ']');
}

/* The user's innermost line comes with those around it, and its callers' lines come alone. */
static void add_stack(struct json *json, const char *key, const struct report *report,
                      const struct location *place)
{
    size_t users = 0;

    json_open(json, key, '[');
    for (struct stack_walk walk = {place}; stack_next(&walk);) {
        json_open(json, NULL, '{');
        add_frame_members(json, walk.frame);
        if (!walk.frame->is_library && users++ < FRAMES_QUOTED) {
            struct text source = {0};
            json_number(
                json, "first_line",
                source_excerpt(&source, report, walk.frame, users == 1 ? CONTEXT_LINES : 0));
            json_take(json, "source", &source);
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* The numbers go as strings, since JavaScript's own are not exact above 2^53. */
static void add_selection(struct json *json, const struct finding *finding)
{
    const struct named_numbers *shape = finding_numbers_named(finding, "shape"),
                               *low = finding_numbers_named(finding, "low"),
                               *high = finding_numbers_named(finding, "high");

    if (!shape || !low || !high || low->count != shape->count || high->count != shape->count)
        return;
    json_open(json, "selection", '[');
    for (size_t i = 0; i < shape->count; i++) {
        json_open(json, NULL, '{');
        json_number(json, "index",
                    dimension_at(finding->location, (unsigned)shape->count, (unsigned)i));
        json_number(json, "base", (uint64_t)index_at(finding->location, 0));
        json_string(json, "size", words_number(shape->values[i]).text);
        json_string(json, "low", words_number(low->values[i]).text);
        json_string(json, "high", words_number(high->values[i]).text);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_strings(struct json *json, const char *key, const struct finding *finding)
{
    const struct named_numbers *numbers = finding_numbers_named(finding, key);

    json_open(json, key, '[');
    for (size_t i = 0; numbers && i < numbers->count; i++)
        json_string(json, NULL, words_number(numbers->values[i]).text);
    json_close(json, ']');
}

static void add_holes(struct json *json, const struct finding *finding)
{
    static const char *const lists[] = {"shape",      "holes_low",      "holes_high",
                                        "neighbours", "neighbours_low", "neighbours_high"};

    if (!finding_numbers_named(finding, "shape") || !finding_numbers_named(finding, "holes_low"))
        return;
    json_open(json, "holes", '{');
    json_bool(json, "fortran", has_fortran_order(finding->location));
    for (size_t i = 0; i < LENGTH(lists); i++)
        add_strings(json, lists[i], finding);
    json_close(json, '}');
}

static void add_sides(struct json *json, const struct report *report, const struct sides *sides)
{
    json_open(json, "sides", '{');
    json_string(json, "shared", sides->shared_call);
    json_number(json, "hidden", sides->hidden_ranks);
    json_open(json, "groups", '[');
    for (const struct side *side = sides->groups; side < sides->groups + sides->count; side++) {
        json_open(json, NULL, '{');
        json_bool(json, "odd", side->is_odd);
        json_string(json, "ranks", side->ranks);
        json_string(json, "call", side->call);
        json_string(json, "now", side->place);
        add_stack(json, "call_stack", report, side->call_at);
        add_stack(json, "now_stack", report, side->place_at);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static uint64_t subject_key(const char *file, const char *object)
{
    return hash_string(hash_string(0, file), object);
}

/* What a process only counted has a name, but no words of its own. */
static void add_further(struct json *json, const struct report_finding *item, struct entry **listed,
                        size_t *count, size_t most)
{
    for (const struct subject *one = item->further; one < item->further + item->further_count;
         one++) {
        struct text words = {0};
        if (table_find(*listed, subject_key(one->file, one->object)))
            continue;
        must(table_add(listed, subject_key(one->file, one->object), sizeof **listed));
        if ((*count)++ >= most)
            continue;
        text_add(&words, "the same for");
        if (one->object)
            text_format(&words, " %s%s", one->object, one->file ? " in" : "");
        if (one->file)
            text_format(&words, " %s", one->file);
        json_open(json, NULL, '{');
        json_take(json, "message", &words);
        json_close(json, '}');
    }
}

static void add_findings(struct json *json, const struct problem *problem, const struct view *view)
{
    struct entry *listed = NULL;
    size_t count = 0, most = view->all ? SIZE_MAX : FINDINGS_SHOWN;

    json_open(json, "findings", '[');
    for (size_t i = 0; i < problem->item_count; i++) {
        const struct report_finding *item = problem->items[i];
        if (item->further_count && !item->has_unnamed)
            continue;
        must(table_get(&listed, subject_key(item->finding->file, item->finding->object),
                       sizeof *listed));
        if (count++ >= most)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "message", item->finding->message);
        json_number(json, "count", item->finding->count);
        json_ranks_in_words(json, &item->ranks);
        json_close(json, '}');
    }
    for (size_t i = 0; i < problem->item_count; i++)
        add_further(json, problem->items[i], &listed, &count, most);
    json_close(json, ']');
    json_number(json, "finding_count", count);
    table_free(&listed, NULL);
}

static void add_headline(struct json *json, const struct problem *problem)
{
    const struct finding *finding = problem_finding(problem);

    json_string(json, "severity", severity_name(problem->severity));
    json_string(json, "check", finding_check_name(finding));
    json_string(json, "message", finding->message);
    html_callers(json, "callers", finding->location);
}

static void add_advice(struct json *json, const struct finding *finding)
{
    struct text about = {0};

    json_open(json, "notes", '[');
    for (size_t i = 0; i < finding->note_count; i++)
        json_string(json, NULL, finding->notes[i]);
    json_close(json, ']');
    json_string(json, "help", finding->help);
    if (finding->check < CHECK_COUNT)
        manual_summary(&about, finding->check);
    json_take(json, "about", &about);
}

static void add_problem(struct json *json, const struct report *report, const struct view *view,
                        const struct problem *problem)
{
    const struct finding *finding = problem_finding(problem);
    struct text subjects = {0};

    add_headline(json, problem);
    problem_subjects(&subjects, problem);
    json_take(json, "subjects", &subjects);
    json_ranks_in_words(json, &problem->ranks);
    json_number(json, "count", problem->count);
    json_string(json, "command", problem->commands.first[0]);
    json_number(json, "commands", problem->commands.count);
    json_bool(json, "lacks_lines", location_lacks_lines(finding->location));
    add_advice(json, finding);
    add_stack(json, "stack", report, finding->location);
    add_selection(json, finding);
    add_holes(json, finding);
    if (problem->items[0]->sides)
        add_sides(json, report, problem->items[0]->sides);
    add_findings(json, problem, view);
}

static void add_consequences(struct json *json, const struct report *report,
                             const struct view *view, const struct problem *problem)
{
    json_number(json, "consequence_count", problem->consequence_count);
    json_open(json, "consequences", '[');
    for (size_t i = 0; i < problem->consequence_count && (view->all || i < FINDINGS_SHOWN); i++) {
        json_open(json, NULL, '{');
        add_problem(json, report, view, problem->consequences[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_hidden(struct json *json, const struct report *report, const struct report *whole)
{
    struct entry *kept = NULL;
    size_t count = 0;

    for (const struct problem *problem = (void *)report->all_problems; problem;
         problem = table_next(problem))
        must(table_get(&kept, finding_problem_key(problem_finding(problem)), sizeof *kept));
    json_open(json, "hidden_problems", '[');
    for (size_t i = 0; whole && i < whole->problem_count; i++) {
        const struct problem *problem = whole->problems[i];
        if (!problem->is_loud || table_find(kept, finding_problem_key(problem_finding(problem))) ||
            count++ >= HIDDEN_SHOWN)
            continue;
        json_open(json, NULL, '{');
        add_headline(json, problem);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_number(json, "hidden_count", count);
    table_free(&kept, NULL);
}

void html_problems(struct json *json, const struct report *report, const struct view *view)
{
    size_t wanted = 0, shown = 0;

    json_open(json, "problems", '[');
    for (size_t i = 0; i < report->problem_count; i++) {
        if (!view_shows_problem(view, report, report->problems[i]) ||
            (wanted++ >= PROBLEMS_SHOWN && !view->all))
            continue;
        shown++;
        json_open(json, NULL, '{');
        add_problem(json, report, view, report->problems[i]);
        add_consequences(json, report, view, report->problems[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_number(json, "problems_left_out", wanted - shown);
    json_number(json, "handled", report->problem_count - wanted);
    add_hidden(json, report, view->unfiltered);
}
