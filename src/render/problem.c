#include "render/problem.h"

#include "model/message.h"
#include "render/source.h"
#include "report/problems.h"

enum {
    WIDTH = 100,
    CONSEQUENCES_SHOWN = 3
};

#define HEADLINE_START "h5san: "
#define CONSEQUENCE_START "  then "
#define CONSEQUENCE_INDENT "     "

static void format(struct text *out, const struct report *report, const struct finding *finding,
                   const struct ranks *ranks, struct message_style style)
{
    struct text who = {0}, source = {0};

    if (ranks->run_count)
        ranks_format(&who, ranks);
    source_line(&source, report, finding->location);
    style.ranks = who.length ? who.data : NULL;
    style.source = source.length ? source.data : NULL;
    finding_format(out, finding, &style);
    text_free(&source);
    text_free(&who);
}

void render_finding(struct text *out, const struct report *report,
                    const struct report_finding *item, bool color)
{
    format(out, report, item->finding, &item->ranks, (struct message_style){color, WIDTH});
}

/* `copy` borrows the note. */
static void lend_note(struct finding *copy, char *note)
{
    if (note && copy->note_count < MAX_NOTES)
        copy->notes[copy->note_count++] = note;
}

static bool has_note(const struct finding *finding, const char *note)
{
    for (size_t i = 0; i < finding->note_count; i++)
        if (strcmp(finding->notes[i], note) == 0)
            return true;
    return false;
}

static void describe_commands(struct text *out, const struct report *report,
                              const struct problem *problem)
{
    const struct names *commands = &problem->commands;

    if (!commands->count || !report->names_commands ||
        (problem->cause && problem->cause->commands.first[0] == commands->first[0]))
        return;
    text_add(out, "raised by");
    for (size_t i = 0; i < smaller(commands->count, NAMES_LISTED); i++)
        text_format(out, "%s `%s`", i ? "," : "", commands->first[i]);
    if (commands->count > NAMES_LISTED)
        text_format(out, " and %zu more", commands->count - NAMES_LISTED);
}

/* A consequence leaves out the fix, which is its cause's, and what its cause has said. */
static void format_problem(struct text *out, const struct report *report,
                           const struct problem *problem, bool speaks_for_all,
                           struct message_style style)
{
    const struct finding *first = problem_finding(problem);
    struct finding copy = *first;
    struct text subjects = {0}, affects = {0}, commands = {0};

    problem_subjects(&subjects, problem);
    if (subjects.length)
        text_format(&affects, "it affects %s", subjects.data);
    describe_commands(&commands, report, problem);
    copy.severity = problem->severity;
    copy.count = speaks_for_all ? problem->count : first->count;
    copy.note_count = 0;
    lend_note(&copy, affects.data);
    lend_note(&copy, commands.data);
    for (size_t i = 0; i < first->note_count; i++)
        if (!problem->cause || !has_note(problem_finding(problem->cause), first->notes[i]))
            lend_note(&copy, first->notes[i]);
    if (problem->cause) {
        copy.help = NULL;
        copy.fix_count = 0;
    }
    format(out, report, &copy, speaks_for_all ? &problem->ranks : &problem->items[0]->ranks, style);
    text_free(&commands);
    text_free(&affects);
    text_free(&subjects);
}

static void add_indented(struct text *out, const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        bool is_headline = string_starts(lines, HEADLINE_START);
        size_t skipped = is_headline ? strlen(HEADLINE_START) : 0;
        text_add(out, is_headline ? CONSEQUENCE_START : CONSEQUENCE_INDENT);
        text_append(out, lines + skipped, length - skipped);
        text_add(out, "\n");
        lines += length + (lines[length] != '\0');
    }
}

static size_t findings_shown(const struct problem *problem, const struct view *view)
{
    return view->all || !view->max_repeats ? problem->item_count
                                           : smaller(view->max_repeats, problem->item_count);
}

static void add_consequence(struct text *out, const struct report *report,
                            const struct problem *problem, const struct view *view)
{
    struct message_style style = {view->color, WIDTH - sizeof CONSEQUENCE_INDENT + 1};
    struct text lines = {0};
    size_t shown = findings_shown(problem, view);

    format_problem(&lines, report, problem, shown == 1, style);
    for (size_t i = 1; i < shown; i++)
        format(&lines, report, problem->items[i]->finding, &problem->items[i]->ranks, style);
    add_indented(out, text_string(&lines));
    text_free(&lines);
}

void render_problem(struct text *out, const struct report *report, const struct problem *problem,
                    const struct view *view)
{
    size_t shown = findings_shown(problem, view), consequences = 0;

    format_problem(out, report, problem, shown == 1, (struct message_style){view->color, WIDTH});
    for (size_t i = 0; i < problem->consequence_count; i++)
        if (view_shows_problem(view, report, problem->consequences[i]) &&
            (consequences++ < CONSEQUENCES_SHOWN || view->all))
            add_consequence(out, report, problem->consequences[i], view);
    if (consequences > CONSEQUENCES_SHOWN && !view->all)
        text_format(out, CONSEQUENCE_START "%zu more; report --all shows them\n",
                    consequences - CONSEQUENCES_SHOWN);
    for (size_t i = 1; i < shown; i++) {
        text_add(out, "\n");
        render_finding(out, report, problem->items[i], view->color);
    }
}

void problem_title(struct text *out, const struct problem *problem)
{
    const struct finding *finding = problem_finding(problem);
    const char *subject =
        problem->objects.count ? problem->objects.pattern : problem->files.pattern;

    text_add(out, finding_check_name(finding));
    if (finding->location) {
        text_add(out, " at ");
        location_brief(out, finding->location);
    }
    if (subject)
        text_format(out, ": %s", subject);
}
