/* Writes JSON into a text. Each function takes the member's key, or NULL inside an array. */
#ifndef H5SAN_BASE_JSON_H
#define H5SAN_BASE_JSON_H

#include "base/text.h"

struct json {
    struct text *out;
    unsigned depth;
    bool needs_comma;
};

/* `bracket` is one of { [ and then } ]. The two outermost levels get a line per item. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* NULL is null. Bytes that are not UTF-8 become the four characters \xHH, and < > & are escaped so
 * that the result can stand inside an HTML script element. */
void json_string(struct json *json, const char *key, const char *value);
void json_number(struct json *json, const char *key, uint64_t value);
void json_seconds(struct json *json, const char *key, uint64_t nanoseconds);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

#endif
