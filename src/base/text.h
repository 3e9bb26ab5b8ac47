/* A growing string. A zeroed struct is empty; the owner calls text_free or text_take.
 * When memory runs out the text keeps what it has, sets `failed` and ignores the rest. */
#ifndef H5SAN_BASE_TEXT_H
#define H5SAN_BASE_TEXT_H

#include "base/hints.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

struct text {
    char *data;
    size_t length, capacity;
    bool failed;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vformat(struct text *text, const char *format, va_list arguments);
void text_number(struct text *text, uint64_t number);

/* Where up to `size` more bytes may be put, or NULL. The second says where those end. */
char *text_room(struct text *text, size_t size);
void text_end_at(struct text *text, char *end);

/* Adds `separator` unless the text is empty. */
void text_separate(struct text *text, const char *separator);

/* Adds a user's bytes so that a terminal shows and never obeys them: control characters and
 * invalid UTF-8 become \xHH. */
void text_visible(struct text *text, const char *string);

/* Never NULL. */
const char *text_string(const struct text *text);

/* The string, now the caller's; NULL if memory ran out. */
char *text_take(struct text *text);
void text_clear(struct text *text);
void text_free(struct text *text);

/* The length of the valid UTF-8 sequence at `string`, or 0; its code point goes to `code`. */
size_t utf8_decode(const char *string, uint32_t *code);

/* How many characters those bytes are. */
size_t utf8_characters(const char *string, size_t length);

/* strdup and strcmp that take NULL. */
char *string_copy(const char *string);
int string_compare(const char *a, const char *b);
bool string_starts(const char *string, const char *prefix);
bool string_ends(const char *string, const char *suffix);
const char *path_base(const char *path);

/* "" for 1 and "s" for any other count. */
const char *plural(uint64_t count);

/* Set when a text, table or array could not grow, so that no loss goes unnoticed even where the
 * caller can do without. allocation_noted sets it for NULL, and returns its argument. */
extern atomic_bool memory_ran_out;
void *allocation_noted(void *allocated);

#endif
