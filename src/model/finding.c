#include "model/finding.h"

#include "base/table.h"

#include <stdlib.h>

static char *formatted(const char *format, va_list arguments)
{
    struct text text = {0};

    text_vformat(&text, format, arguments);
    return text_take(&text);
}

struct finding *finding_add(struct findings *list, enum check check, const char *variant,
                            const char *format, ...)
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
    *finding = (struct finding){.check = check,
                                .severity = check_severity(check),
                                .variant = string_copy(variant),
                                .message = message,
                                .count = 1};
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

static void drop_fixes(struct finding *finding)
{
    for (size_t i = 0; i < finding->fix_count; i++)
        for (size_t k = 0; k < MAX_FIX_ARGUMENTS; k++)
            free(finding->fixes[i].arguments[k]);
    free(finding->fixes);
    finding->fixes = NULL;
    finding->fix_count = 0;
}

void finding_join_fix(struct finding *finding, enum fix_joint joint, enum fix fix, ...)
{
    va_list arguments;

    if (!finding || fix == FIX_NONE)
        return;
    if (joint == JOINT_FIRST)
        drop_fixes(finding);
    struct proposed_fix *added = array_add(&finding->fixes, &finding->fix_count, sizeof *added);
    if (!added)
        return;
    *added = (struct proposed_fix){fix, finding->fix_count > 1 ? joint : JOINT_FIRST};
    va_start(arguments, fix);
    const char *argument;
    for (size_t i = 0; i < MAX_FIX_ARGUMENTS && (argument = va_arg(arguments, const char *)); i++)
        added->arguments[i] = string_copy(argument);
    va_end(arguments);
}

void finding_word_help(struct finding *finding)
{
    struct text help = {0};

    if (!finding || !finding->fix_count)
        return;
    fixes_format(&help, language_of(finding->location), finding->fixes, finding->fix_count);
    free(finding->help);
    finding->help = text_take(&help);
}

const struct named_numbers *finding_numbers_named(const struct finding *finding, const char *name)
{
    for (size_t i = 0; finding && i < finding->number_count; i++)
        if (strcmp(finding->numbers[i].name, name) == 0)
            return &finding->numbers[i];
    return NULL;
}

void finding_numbers(struct finding *finding, const char *name, const uint64_t *values,
                     size_t count)
{
    if (!finding || !count || finding_numbers_named(finding, name))
        return;
    struct named_numbers copy = {string_copy(name),
                                 allocation_noted(malloc(count * sizeof *values)), count};
    struct named_numbers *added =
        copy.name && copy.values
            ? array_add(&finding->numbers, &finding->number_count, sizeof *added)
            : NULL;
    if (added) {
        memcpy(copy.values, values, count * sizeof *values);
        *added = copy;
    } else {
        free(copy.values);
        free(copy.name);
    }
}

void finding_number(struct finding *finding, const char *name, uint64_t value)
{
    finding_numbers(finding, name, &value, 1);
}

void finding_rate(struct finding *finding, enum severity severity)
{
    if (finding)
        finding->severity = severity;
}

void finding_saves(struct finding *finding, uint64_t nanoseconds)
{
    finding_number(finding, "saved_nanoseconds", nanoseconds);
}

uint64_t finding_saving(const struct finding *finding)
{
    const struct named_numbers *saved = finding_numbers_named(finding, "saved_nanoseconds");

    return saved && saved->count ? saved->values[0] : 0;
}

uint64_t finding_problem_key(const struct finding *finding)
{
    return hash_string(hash_string(stack_hash(finding->location), finding_check_name(finding)),
                       finding->variant);
}

void finding_leaves(struct finding *finding, uint64_t state)
{
    if (finding)
        finding->leaves = state;
}

void finding_follows(struct finding *finding, uint64_t state)
{
    if (finding)
        finding->follows = state;
}

void finding_shares(struct finding *finding, uint64_t state)
{
    finding_leaves(finding, state);
    finding_follows(finding, state);
}

void finding_about(struct finding *finding, const char *file, const char *object)
{
    if (finding && !finding->file)
        finding->file = string_copy(file);
    if (finding && !finding->object)
        finding->object = string_copy(object);
}

void finding_about_attribute(struct finding *finding, const char *attribute)
{
    if (finding && !finding->attribute)
        finding->attribute = string_copy(attribute);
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
    for (size_t i = 0; i < finding->number_count; i++) {
        free(finding->numbers[i].name);
        free(finding->numbers[i].values);
    }
    free(finding->numbers);
    drop_fixes(finding);
    free(finding->message);
    free(finding->help);
    free(finding->file);
    free(finding->object);
    free(finding->attribute);
    free(finding->variant);
    free(finding);
}

void findings_free(struct findings *list)
{
    while (list->first)
        finding_free(findings_take(list));
}
