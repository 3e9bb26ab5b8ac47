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

/* A field is put together on the stack, since each addition to a text is costly. */
struct field_bytes {
    char bytes[LONGEST_KEY + 2 + 4 * (1 + NUMBER_DIGITS)];
};

static char *begin_field(struct field_bytes *field, const char *key)
{
    char *at = field->bytes;

    *at++ = '\t';
    while (*key && at <= field->bytes + LONGEST_KEY)
        *at++ = *key++;
    *at++ = '=';
    return at;
}

/* Returns where the field goes on. */
static char *add_field(struct text *line, struct field_bytes *field, const char *end)
{
    text_append(line, field->bytes, (size_t)(end - field->bytes));
    return field->bytes;
}

static char *room_for_number(struct text *line, struct field_bytes *field, char *at)
{
    return field->bytes + sizeof field->bytes - at > NUMBER_DIGITS ? at
                                                                   : add_field(line, field, at);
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
    struct field_bytes field;

    add_field(line, &field, begin_field(&field, key));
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
    struct field_bytes field;
    char *at = begin_field(&field, key);

    for (size_t i = 0; i < count; i++) {
        if (i) {
            at = room_for_number(line, &field, at);
            *at++ = ',';
        }
        at = put_number(at, values[i]);
    }
    add_field(line, &field, at);
}

STRAIGHT void line_number(struct text *line, const char *key, uint64_t value)
{
    line_numbers(line, key, &value, 1);
}

STRAIGHT size_t line_counters(struct text *line, const char *key, const uint64_t *values,
                              size_t count)
{
    struct field_bytes field;
    char *at = begin_field(&field, key);
    size_t first = line->length + (size_t)(at - field.bytes) + 1;

    for (size_t i = 0; i < count; i++, at += COUNTER_DIGITS) {
        if (i) {
            at = room_for_number(line, &field, at);
            *at++ = ',';
        }
        *at++ = 'x';
        counter_digits(at, values ? values[i] : 0);
    }
    add_field(line, &field, at);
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
