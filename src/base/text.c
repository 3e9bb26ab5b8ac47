#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

atomic_bool memory_ran_out;

void *allocation_noted(void *allocated)
{
    if (!allocated)
        memory_ran_out = true;
    return allocated;
}

ASIDE static bool grow(struct text *text, size_t extra)
{
    size_t capacity = 2 * text->capacity + extra + 64;
    char *data = allocation_noted(realloc(text->data, capacity));
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

static bool reserve(struct text *text, size_t extra)
{
    return !RARELY(text->failed) &&
           (!RARELY(extra >= text->capacity - text->length) || grow(text, extra));
}

char *text_room(struct text *text, size_t size)
{
    return reserve(text, size) ? text->data + text->length : NULL;
}

void text_end_at(struct text *text, char *end)
{
    text->length = (size_t)(end - text->data);
    *end = '\0';
}

STRAIGHT void text_append(struct text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    char *end = text->data + text->length;
    text->length += length;
    end[length] = '\0';
    memcpy(end, bytes, length);
}

void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_vformat(struct text *text, const char *format, va_list arguments)
{
    char brief[256];
    va_list again;

    va_copy(again, arguments);
    int length = vsnprintf(brief, sizeof brief, format, arguments);
    if (length >= 0 && (size_t)length < sizeof brief)
        text_append(text, brief, (size_t)length);
    else if (length >= 0 && reserve(text, (size_t)length))
        text->length += (size_t)vsnprintf(text->data + text->length, length + 1U, format, again);
    va_end(again);
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_number(struct text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;

    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    text_append(text, digits + first, sizeof digits - first);
}

void text_separate(struct text *text, const char *separator)
{
    if (text->length)
        text_add(text, separator);
}

size_t utf8_decode(const char *string, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf7)
        return 0;
    size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

size_t utf8_characters(const char *string, size_t length)
{
    size_t count = 0;

    for (size_t i = 0; i < length; i++)
        count += (string[i] & 0xc0) != 0x80;
    return count;
}

static bool is_control(uint32_t code)
{
    bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || reorders_text;
}

void text_visible(struct text *text, const char *string)
{
    while (*string) {
        uint32_t code;
        size_t length = utf8_decode(string, &code);
        if (length && !is_control(code)) {
            text_append(text, string, length);
            string += length;
        } else {
            text_format(text, "\\x%02x", (unsigned char)*string++);
        }
    }
}

const char *text_string(const struct text *text)
{
    return text->length ? text->data : "";
}

char *text_take(struct text *text)
{
    char *string = text->failed ? NULL : string_copy(text_string(text));

    text_free(text);
    return string;
}

void text_clear(struct text *text)
{
    text->length = 0;
    text->failed = false;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

char *string_copy(const char *string)
{
    return string ? allocation_noted(strdup(string)) : NULL;
}

int string_compare(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !!a - !!b;
}

bool string_starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends(const char *string, const char *suffix)
{
    size_t length = strlen(string), tail = strlen(suffix);

    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
