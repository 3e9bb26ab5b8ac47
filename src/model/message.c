/* The text of a finding. */
#include "model/finding.h"

#include <inttypes.h>
#include <string.h>

static const char *const severity_colors[] = {"\033[1;36m", "\033[1;32m", "\033[1;33m",
                                              "\033[1;31m"};

static const char *paint(const struct message_style *style, const char *code)
{
    return style->color ? code : "";
}

/* Breaks at spaces only, so that a name or number is never cut. */
static void add_wrapped(struct text *out, const char *string, size_t indent, unsigned width)
{
    size_t column = indent;

    for (const char *word = string; *word;) {
        size_t gap = strspn(word, " "), length = strcspn(word + gap, " ");
        if (width && column > indent && column + gap + length > width) {
            text_format(out, "\n%*s", (int)indent, "");
            column = indent;
            word += gap;
            gap = 0;
        }
        text_append(out, word, gap + length);
        column += gap + length;
        word += gap + length;
    }
}

static void add_labelled(struct text *out, const char *label, const char *string,
                         const struct message_style *style)
{
    struct text visible = {0};

    text_format(out, "  %s%s:%s ", paint(style, "\033[1m"), label, paint(style, "\033[0m"));
    text_visible(&visible, string);
    add_wrapped(out, text_string(&visible), strlen(label) + 4, style->width);
    text_add(out, "\n");
    text_free(&visible);
}

static void add_place(struct text *out, const struct finding *finding,
                      const struct message_style *style)
{
    struct text place = {0}, who = {0};

    if (style->ranks)
        text_add(&who, style->ranks);
    if (finding->count > 1) {
        text_separate(&who, ", ");
        text_format(&who, "%" PRIu64 " times", finding->count);
    }
    if (finding->location) {
        text_add(&place, "at ");
        location_format(&place, finding->location);
    }
    if (who.length)
        text_format(&place, "%s(%s)", place.length ? " " : "", who.data);
    if (place.length) {
        text_add(out, "  ");
        text_visible(out, place.data);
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

void finding_format(struct text *out, const struct finding *finding,
                    const struct message_style *style)
{
    text_format(out, "h5san: %s%s[%s]%s: %s", paint(style, severity_colors[finding->severity]),
                severity_name(finding->severity), check_name(finding->check),
                paint(style, "\033[0m"), paint(style, "\033[1m"));
    text_visible(out, finding->message);
    text_format(out, "%s\n", paint(style, "\033[0m"));
    add_place(out, finding, style);
    for (size_t i = 0; i < finding->note_count; i++)
        add_labelled(out, "note", finding->notes[i], style);
    if (finding->help)
        add_labelled(out, "help", finding->help, style);
}
