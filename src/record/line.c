#include "record/line.h"

#include <stdlib.h>
#include <string.h>

void line_begin(struct text *line, const char *kind)
{
    text_clear(line);
    text_add(line, kind);
}

enum {
    LONGEST_KEY = 126, /* keys are h5san's own, and far shorter */
    NUMBER_DIGITS = 20
};

static void add_key(struct text *line, const char *key)
{
    char field[LONGEST_KEY + 2];
    size_t length = 1;

    field[0] = '\t';
    while (*key && length <= LONGEST_KEY)
        field[length++] = *key++;
    field[length] = '=';
    text_append(line, field, length + 1);
}

void line_string(struct text *line, const char *key, const char *value)
{
    if (!value)
        return;
    add_key(line, key);
    for (const char *end = value + strnlen(value, LONGEST_VALUE); value < end; value++) {
        const char *plain = value;
        while (value < end && (unsigned char)*value >= ' ' && *value != '%')
            value++;
        text_append(line, plain, (size_t)(value - plain));
        if (value < end)
            text_format(line, "%%%02x", *value);
    }
}

void line_numbers(struct text *line, const char *key, const uint64_t *values, size_t count)
{
    add_key(line, key);
    for (size_t i = 0; i < count; i++) {
        char digits[1 + NUMBER_DIGITS], *first = digits + sizeof digits;
        uint64_t rest = values[i];
        do
            *--first = (char)('0' + rest % 10);
        while (rest /= 10);
        if (i)
            *--first = ',';
        text_append(line, first, (size_t)(digits + sizeof digits - first));
    }
}

void line_number(struct text *line, const char *key, uint64_t value)
{
    line_numbers(line, key, &value, 1);
}

size_t line_counters(struct text *line, const char *key, const uint64_t *values, size_t count)
{
    char counter[COUNTER_STEP] = ",x";

    add_key(line, key);
    size_t first = line->length + 1;
    for (size_t i = 0; i < count; i++) {
        counter_digits(counter + 2, values ? values[i] : 0);
        text_append(line, counter + !i, sizeof counter - !i);
    }
    return first;
}

size_t line_room(struct text *line, const char *key, size_t width)
{
    add_key(line, key);
    size_t first = line->length;
    text_format(line, "%*s", (int)width, "");
    return first;
}

/* Escapes could be torn while they are overwritten, so what needs one is replaced. */
void line_fill(char *room, size_t width, const char *value)
{
    size_t length = strnlen(value, width);

    for (size_t i = 0; i < length; i++)
        room[i] = (char)((unsigned char)value[i] < ' ' || value[i] == '%' ? '?' : value[i]);
    memset(room + length, ' ', width - length);
}

static int digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

static bool unescape(char *value)
{
    char *to = strchr(value, '%');

    for (const char *from = to; from && (*to = *from); from++, to++) {
        if (*from != '%')
            continue;
        if (digit_value(from[1]) < 0 || digit_value(from[2]) < 0)
            return false;
        *to = (char)(digit_value(from[1]) * 16 + digit_value(from[2]));
        from += 2;
    }
    return true;
}

bool line_split(char *line, struct fields *fields)
{
    fields->kind = strsep(&line, "\t");
    for (fields->count = 0; line; fields->count++) {
        char *value = strsep(&line, "\t"), *key = strsep(&value, "=");
        if (fields->count == MAX_FIELDS || !value || !unescape(value))
            return false;
        fields->items[fields->count] = (struct field){key, value};
    }
    return fields->count > 0;
}

const char *field_string(const struct fields *fields, const char *key)
{
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].key[0] == key[0] && strcmp(fields->items[i].key, key) == 0)
            return fields->items[i].value;
    return NULL;
}

size_t field_numbers(const struct fields *fields, const char *key, uint64_t *values, size_t most)
{
    const char *at = field_string(fields, key);
    size_t count = 0;

    memset(values, 0, most * sizeof *values);
    while (at && *at && count < most) {
        int base = *at == 'x' ? 16 : 10, digit;
        for (at += base == 16; (digit = digit_value(*at)) >= 0 && digit < base; at++)
            values[count] = values[count] * (unsigned)base + (unsigned)digit;
        count++;
        at = *at == ',' ? at + 1 : NULL;
    }
    return count;
}

uint64_t field_number(const struct fields *fields, const char *key)
{
    uint64_t value;

    field_numbers(fields, key, &value, 1);
    return value;
}

size_t field_choice(const struct fields *fields, const char *key, const char *const names[],
                    size_t count)
{
    const char *value = field_string(fields, key);
    size_t index = 0;

    while (index < count && string_compare(value, names[index]) != 0)
        index++;
    return index;
}
