#include "model/finding.h"

#include <stdlib.h>

static char *formatted(const char *format, va_list arguments)
{
    struct text text = {0};

    text_vformat(&text, format, arguments);
    return text_take(&text);
}

struct finding *finding_add(struct findings *list, enum check check, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = formatted(format, arguments);
    va_end(arguments);
    struct finding *finding = message ? malloc(sizeof *finding) : NULL;
    if (!finding) {
        free(message);
        list->incomplete = true;
        return NULL;
    }
    *finding = (struct finding){
        .check = check, .severity = check_severity(check), .message = message, .count = 1};
    finding->cause = list->next_cause;
    list->next_cause = 0;
    *(list->last ? &list->last->next : &list->first) = finding;
    return list->last = finding;
}

void finding_note(struct finding *finding, const char *format, ...)
{
    va_list arguments;

    if (!finding || finding->note_count == MAX_NOTES)
        return;
    va_start(arguments, format);
    char *note = formatted(format, arguments);
    va_end(arguments);
    if (note)
        finding->notes[finding->note_count++] = note;
}

void finding_help(struct finding *finding, const char *format, ...)
{
    va_list arguments;

    if (!finding)
        return;
    free(finding->help);
    va_start(arguments, format);
    finding->help = formatted(format, arguments);
    va_end(arguments);
}

void finding_rate(struct finding *finding, enum severity severity)
{
    if (finding)
        finding->severity = severity;
}

void finding_about(struct finding *finding, const char *file, const char *object)
{
    if (finding && !finding->file)
        finding->file = string_copy(file);
    if (finding && !finding->object)
        finding->object = string_copy(object);
}

void finding_locate(struct finding *finding, struct location *location)
{
    if (finding)
        finding->location = location;
}

struct finding *findings_take(struct findings *list)
{
    struct finding *finding = list->first;

    if (!finding)
        return NULL;
    list->first = finding->next;
    if (!list->first)
        list->last = NULL;
    finding->next = NULL;
    return finding;
}

void findings_move(struct findings *to, struct findings *from)
{
    if (from->first) {
        *(to->last ? &to->last->next : &to->first) = from->first;
        to->last = from->last;
    }
    to->incomplete |= from->incomplete;
    *from = (struct findings){0};
}

void finding_free(struct finding *finding)
{
    if (!finding)
        return;
    for (size_t i = 0; i < finding->note_count; i++)
        free(finding->notes[i]);
    free(finding->message);
    free(finding->help);
    free(finding->file);
    free(finding->object);
    free(finding->picture);
    free(finding);
}

void findings_free(struct findings *list)
{
    while (list->first)
        finding_free(findings_take(list));
}
