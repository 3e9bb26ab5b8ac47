#include "model/message.h"

#include "model/libraries.h"

#include <inttypes.h>
#include <string.h>

enum {
    HEADLINE_INDENT = sizeof "h5san: " - 1,
    PLACE_INDENT = sizeof "  at " - 1,
    MOST_CALLERS = 8
};

static const char *const severity_colors[] = {"\033[1;36m", "\033[1;32m", "\033[1;33m",
                                              "\033[1;31m"};

static const char *paint(const struct message_style *style, const char *code)
{
    return style->color ? code : "";
}

/* How a finding's lines break: at spaces, but not at those inside one of its names. */
struct wrapping {
    const struct message_style *style;
    struct text names[3]; /* as they are shown */
};

/* The space in "1.5 MiB". */
static bool leads_to_unit(const char *space)
{
    return space[1] && strchr("KMGTPE", space[1]) && strncmp(space + 2, "iB", 2) == 0;
}

static size_t word_length(const char *word, const struct wrapping *wrapping)
{
    size_t length = 0;

    while (word[length] && (word[length] != ' ' || leads_to_unit(word + length))) {
        size_t step = 1;
        for (size_t i = 0; i < LENGTH(wrapping->names); i++) {
            const struct text *name = &wrapping->names[i];
            if (name->length > step && strncmp(word + length, name->data, name->length) == 0)
                step = name->length;
        }
        length += step;
    }
    return length;
}

/* The line so far ends at `column`; further lines start at `indent`. */
static void add_wrapped(struct text *out, const char *string, size_t column, size_t indent,
                        const struct wrapping *wrapping)
{
    struct text visible = {0};
    unsigned width = wrapping->style->width;

    text_visible(&visible, string);
    for (const char *word = text_string(&visible); *word;) {
        size_t gap = strspn(word, " "), length = word_length(word + gap, wrapping);
        if (width && column > indent &&
            column + gap + utf8_characters(word + gap, length) > width) {
            while (out->length && out->data[out->length - 1] == ' ')
                out->length--;
            text_format(out, "\n%*s", (int)indent, "");
            column = indent;
            word += gap;
            gap = 0;
        }
        text_append(out, word, gap + length);
        column += utf8_characters(word, gap + length);
        word += gap + length;
    }
    text_free(&visible);
}

static void add_labelled(struct text *out, const char *label, const char *string,
                         const struct wrapping *wrapping)
{
    const struct message_style *style = wrapping->style;

    text_format(out, "  %s%s:%s ", paint(style, "\033[1m"), label, paint(style, "\033[0m"));
    add_wrapped(out, string, strlen(label) + 4, strlen(label) + 4, wrapping);
    text_add(out, "\n");
}

static void add_place(struct text *out, const struct finding *finding,
                      const struct wrapping *wrapping)
{
    const struct message_style *style = wrapping->style;
    struct text place = {0}, who = {0};

    if (style->ranks)
        text_add(&who, style->ranks);
    if (finding->count > 1) {
        text_separate(&who, ", ");
        text_format(&who, "%" PRIu64 " times", finding->count);
    }
    if (finding->location)
        location_format(&place, finding->location);
    if (who.length)
        text_format(&place, "%s(%s)", place.length ? " " : "", who.data);
    if (place.length) {
        text_add(out, finding->location ? "  at " : "  ");
        add_wrapped(out, place.data, PLACE_INDENT, PLACE_INDENT, wrapping);
        text_add(out, "\n");
    }
    if (style->source && finding->location) {
        text_format(out, "  %s%5u |%s ", paint(style, "\033[2m"), finding->location->line,
                    paint(style, "\033[0m"));
        text_visible(out, style->source);
        text_add(out, "\n");
    }
    text_free(&who);
    text_free(&place);
}

static void add_line(struct text *out, const char *start, const char *string,
                     const struct wrapping *wrapping)
{
    text_add(out, start);
    add_wrapped(out, string, strlen(start), strlen(start), wrapping);
    text_add(out, "\n");
}

static void add_callers(struct text *out, const struct location *place,
                        const struct wrapping *wrapping)
{
    struct text line = {0};
    size_t count = 0;

    for (struct stack_walk walk = {place}; stack_next_caller(&walk); text_clear(&line)) {
        location_format(&line, walk.frame);
        if (++count <= MOST_CALLERS)
            add_line(out, "  from ", text_string(&line), wrapping);
    }
    if (count > MOST_CALLERS)
        text_format(out, "  from %zu more frame%s\n", count - MOST_CALLERS,
                    plural(count - MOST_CALLERS));
    text_free(&line);
}

static bool is_python_extension(const char *module)
{
    return strstr(path_base(module), ".cpython-") || string_ends(module, ".abi3.so");
}

/* The libraries between the user's line and HDF5, from the one that the user called. */
static void add_libraries(struct text *out, const struct location *place,
                          const struct wrapping *wrapping)
{
    struct text names = {0}, longer = {0};
    bool has_users = place->stack->has_users, has_extension = false;

    for (struct stack_walk walk = {place}; stack_next(&walk) && walk.frame->is_library;) {
        text_add(&longer, " ");
        library_name(&longer, walk.frame);
        text_add(&longer, ",");
        /* Python's own frames between a package's say nothing. Nor do an outer extension's: all
         * that Cython made call through the code of whichever was imported first. */
        bool is_extension = walk.frame->module && is_python_extension(walk.frame->module);
        bool is_glue = (names.length && strcmp(text_string(&longer), " Python,") == 0) ||
                       (is_extension && has_extension);
        has_extension |= is_extension;
        if (!is_glue && !strstr(text_string(&names), text_string(&longer))) {
            text_add(&longer, text_string(&names));
            text_clear(&names);
            text_add(&names, text_string(&longer));
        }
        text_clear(&longer);
    }
    if (names.length) {
        text_format(&longer, "%.*s%s", (int)names.length - 2, names.data + 1,
                    has_users ? "" : "; no frame on this stack is in your own code");
        add_line(out, "  through ", text_string(&longer), wrapping);
    }
    text_free(&longer);
    text_free(&names);
}

void finding_format(struct text *out, const struct finding *finding,
                    const struct message_style *style)
{
    const char *severity = severity_name(finding->severity), *check = finding_check_name(finding);
    const char *names[] = {finding->file, finding->object,
                           finding->location ? finding->location->file : NULL};
    struct wrapping wrapping = {.style = style};

    for (size_t i = 0; style->width && i < LENGTH(names); i++)
        text_visible(&wrapping.names[i], names[i] ? names[i] : "");
    text_format(out, "h5san: %s%s[%s]%s: %s", paint(style, severity_colors[finding->severity]),
                severity, check, paint(style, "\033[0m"), paint(style, "\033[1m"));
    add_wrapped(out, finding->message,
                HEADLINE_INDENT + strlen(severity) + strlen(check) + strlen("[]: "),
                HEADLINE_INDENT, &wrapping);
    text_format(out, "%s\n", paint(style, "\033[0m"));
    add_place(out, finding, &wrapping);
    if (finding->location && finding->location->stack) {
        add_callers(out, finding->location, &wrapping);
        add_libraries(out, finding->location, &wrapping);
    }
    for (size_t i = 0; i < finding->note_count; i++)
        add_labelled(out, "note", finding->notes[i], &wrapping);
    if (finding->help)
        add_labelled(out, "help", finding->help, &wrapping);
    for (size_t i = 0; i < LENGTH(names); i++)
        text_free(&wrapping.names[i]);
}

void finding_json(struct json *json, const struct finding *finding)
{
    json_string(json, "check", finding_check_name(finding));
    json_string(json, "severity", severity_name(finding->severity));
    json_string(json, "message", finding->message);
    json_open(json, "notes", '[');
    for (size_t i = 0; i < finding->note_count; i++)
        json_string(json, NULL, finding->notes[i]);
    json_close(json, ']');
    json_string(json, "help", finding->help);
    json_string(json, "file", finding->file);
    json_string(json, "object", finding->object);
}
