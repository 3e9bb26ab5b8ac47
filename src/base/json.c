#include "base/json.h"

#include "base/clock.h"

enum {
    LEVELS_WITH_LINES = 2
};

static bool is_plain(unsigned char byte)
{
    return byte > '>' ? byte < 0x7f && byte != '\\'
                      : byte >= ' ' && byte != '"' && byte != '&' && byte != '<' && byte != '>';
}

static void quote(struct text *out, const char *string)
{
    text_add(out, "\"");
    while (*string) {
        const char *start = string;
        while (is_plain((unsigned char)*string))
            string++;
        text_append(out, start, (size_t)(string - start));
        if (!*string)
            break;
        uint32_t code;
        size_t length = utf8_decode(string, &code);
        if (!length)
            text_format(out, "\\\\x%02x", (unsigned char)*string);
        else if (code == '"' || code == '\\')
            text_format(out, "\\%c", *string);
        else if (code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == '<' || code == '>' ||
                 code == '&')
            text_format(out, "\\u%04x", code);
        else
            text_append(out, string, length);
        string += length ? length : 1;
    }
    text_add(out, "\"");
}

static void begin_value(struct json *json, const char *key)
{
    bool own_line = json->depth && json->depth <= LEVELS_WITH_LINES;

    if (json->needs_comma)
        text_add(json->out, own_line ? "," : ", ");
    if (own_line)
        text_add(json->out, json->depth == 1 ? "\n " : "\n  ");
    if (key) {
        quote(json->out, key);
        text_add(json->out, ": ");
    }
    json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    text_append(json->out, &bracket, 1);
    json->depth++;
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    text_append(json->out, &bracket, 1);
    json->needs_comma = true;
    if (--json->depth == 0)
        text_add(json->out, "\n");
}

void json_string(struct json *json, const char *key, const char *value)
{
    begin_value(json, key);
    if (value)
        quote(json->out, value);
    else
        text_add(json->out, "null");
}

void json_number(struct json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    text_number(json->out, value);
}

void json_seconds(struct json *json, const char *key, uint64_t nanoseconds)
{
    begin_value(json, key);
    char fraction[] = ".000000000";

    text_number(json->out, nanoseconds / SECOND);
    for (uint64_t rest = nanoseconds % SECOND, i = sizeof fraction - 2; rest; rest /= 10)
        fraction[i--] = (char)('0' + rest % 10);
    text_append(json->out, fraction, sizeof fraction - 1);
}

void json_bool(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    text_add(json->out, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
    json_string(json, key, NULL);
}
