#include "render/manual.h"

#include "render/embedded.h"

#include <string.h>

#define MARGIN (sizeof " * " - 1)
#define INDENT "    "

static const char *comment_of(enum check check)
{
    const char *name = check_name(check);

    for (const struct embedded *file = embedded_files; file->name; file++) {
        const char *text = (const char *)file->text;
        if (string_starts(text, "/* ") && string_starts(text + MARGIN, name) &&
            text[MARGIN + strlen(name)] == ':')
            return text;
    }
    return "";
}

void manual_text(struct text *out, enum check check)
{
    for (const char *line = comment_of(check), *end; (end = strchr(line, '\n')); line = end + 1) {
        if (line + MARGIN < end)
            text_append(out, line + MARGIN, (size_t)(end - line) - MARGIN);
        text_add(out, "\n");
    }
}

void manual_summary(struct text *out, enum check check)
{
    struct text manual = {0};

    manual_text(&manual, check);
    const char *at = strstr(text_string(&manual), ": "),
               *end = strstr(text_string(&manual), "\n\n");
    for (at = at ? at + 2 : end; at && at < end; at++)
        text_append(out, *at == '\n' ? " " : at, 1);
    text_free(&manual);
}

/* Markdown needs an empty line before and after an indented example. */
static void add_page(struct text *out, enum check check)
{
    struct text manual = {0};
    bool was_code = false, was_empty = true;

    manual_text(&manual, check);
    text_format(out, "\n## %s\n\nUsually %s: ", check_name(check),
                severity_name(check_severity(check)));
    for (const char *
             line = text_string(&manual) + (manual.length ? strlen(check_name(check)) + 2 : 0),
            *end;
         (end = strchr(line, '\n')); line = end + 1) {
        bool is_code = string_starts(line, INDENT);
        if (is_code != was_code && !was_empty && line < end)
            text_add(out, "\n");
        text_append(out, line, (size_t)(end + 1 - line));
        was_code = is_code;
        was_empty = line == end;
    }
    text_free(&manual);
}

void manuals_markdown(struct text *out)
{
    text_add(out, "# Checks\n\n`h5san explain --markdown` writes this page from the checks' source "
                  "files.\n\nA failed call is usually only a [note](failures.md#severities) where "
                  "the program has silenced\nHDF5's errors, as h5py does.\n\n"
                  "| Check | Usual severity | Finding |\n|---|---|---|\n");
    for (enum check check = 0; check < CHECK_COUNT; check++) {
        text_format(out, "| [%s](#%s) | %s%s | ", check_name(check), check_name(check),
                    severity_name(check_severity(check)), check_is_opt_in(check) ? ", opt-in" : "");
        manual_summary(out, check);
        text_add(out, " |\n");
    }
    for (enum check check = 0; check < CHECK_COUNT; check++)
        add_page(out, check);
}
