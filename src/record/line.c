#include "record/line.h"

#include <stdlib.h>
#include <string.h>

#define PAIRS(d)                                                                                   \
    d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9" d "a" d "b" d "c" d "d" d "e" d "f"
#define FOUR(a, b, c, d) PAIRS(#a) PAIRS(#b) PAIRS(#c) PAIRS(#d)
const char digit_pairs[] = FOUR(0, 1, 2, 3) FOUR(4, 5, 6, 7) FOUR(8, 9, a, b) FOUR(c, d, e, f);

void line_begin(struct text *line, const char *kind)
{
    text_clear(line);
    text_add(line, kind);
}

enum {
    NUMBER_DIGITS = 20
};

/* Returns where the value goes, with room for `size` bytes; NULL if memory ran out. */
static char *begin_field(struct text *line, const char *key, size_t size)
{
    size_t length = strlen(key);
    char *at = text_room(line, 2 + length + size);

    if (!at)
        return NULL;
    *at = '\t';
    memcpy(at + 1, key, length + 1);
    at[1 + length] = '=';
    return at + length + 2;
}

static char *put_number(char *at, uint64_t number)
{
    char digits[2 * NUMBER_DIGITS], *end = digits + NUMBER_DIGITS, *first = end;

    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    /* A fixed length makes this a few moves. */
    memcpy(at, first, NUMBER_DIGITS);
    return at + (end - first);
}

static void add_key(struct text *line, const char *key)
{
    char *at = begin_field(line, key, 0);

    if (at)
        text_end_at(line, at);
}

/* Whether none of these eight bytes needs an escape. */
static bool are_plain(const char *bytes)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return !(((word - ones * ' ') | ((word ^ ones * '%') - ones)) & ~word & ones * 0x80);
}

STRAIGHT void line_string(struct text *line, const char *key, const char *value)
{
    if (!value)
        return;
    add_key(line, key);
    for (const char *end = value + strnlen(value, LONGEST_VALUE); value < end; value++) {
        const char *plain = value;
        while (end - value >= 8 && are_plain(value))
            value += 8;
        while (value < end && (unsigned char)*value >= ' ' && *value != '%')
            value++;
        text_append(line, plain, (size_t)(value - plain));
        if (value < end)
            text_format(line, "%%%02x", *value);
    }
}

STRAIGHT void line_numbers(struct text *line, const char *key, const uint64_t *values, size_t count)
{
    char *at = begin_field(line, key, count * (NUMBER_DIGITS + 1));

    if (!at)
        return;
    for (size_t i = 0; i < count; i++) {
        at = put_number(at, values[i]);
        *at++ = ',';
    }
    text_end_at(line, at - (count > 0));
}

STRAIGHT void line_number(struct text *line, const char *key, uint64_t value)
{
    line_numbers(line, key, &value, 1);
}

STRAIGHT size_t line_counters(struct text *line, const char *key, const uint64_t *values,
                              size_t count)
{
    char *first = begin_field(line, key, count * COUNTER_STEP), *at = first;

    if (!first)
        return 0;
    for (size_t i = 0; i < count; i++, at += COUNTER_STEP) {
        at[0] = 'x';
        counter_digits(at + 1, values ? values[i] : 0);
        at[1 + COUNTER_DIGITS] = ',';
    }
    text_end_at(line, at - (count > 0));
    return (size_t)(first - line->data) + 1;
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
    size_t length = strnlen(value, width), i = 0;

    for (; length - i >= 8 && are_plain(value + i); i += 8)
        memcpy(room + i, value + i, 8);
    for (; i < length; i++)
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
    bool has_escapes = strchr(line, '%');

    fields->kind = line;
    fields->count = 0;
    for (char *tab = strchr(line, '\t'); tab; fields->count++) {
        char *key = tab + 1, *value = key;
        *tab = '\0';
        while (*value && *value != '=' && *value != '\t')
            value++;
        if (fields->count == MAX_FIELDS || *value != '=')
            return false;
        *value++ = '\0';
        if ((tab = strchr(value, '\t')))
            *tab = '\0';
        if (has_escapes && !unescape(value))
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
        uint64_t value = 0;
        if (*at == 'x')
            for (int digit; (digit = digit_value(*++at)) >= 0;)
                value = value * 16 + (unsigned)digit;
        else
            for (; *at >= '0' && *at <= '9'; at++)
                value = value * 10 + (unsigned)(*at - '0');
        values[count++] = value;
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
