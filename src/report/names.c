#include "report/names.h"

#include "base/system.h"
#include "base/text.h"

#include <ctype.h>

/* A star replaces whole numbers and whole words, and never a part of a UTF-8 character. */
static bool are_joined(unsigned char a, unsigned char b)
{
    return (isdigit(a) && isdigit(b)) || ((isalpha(a) || a > 127) && (isalpha(b) || b > 127));
}

static bool splits(const char *name, size_t length, size_t at)
{
    return at && at < length && are_joined((unsigned char)name[at - 1], (unsigned char)name[at]);
}

/* Appends what the two have in common at their starts and ends. */
static void add_common(struct text *out, const char *a, size_t a_length, const char *b,
                       size_t b_length)
{
    size_t shorter = smaller(a_length, b_length), head = 0, tail = 0;

    while (head < shorter && a[head] == b[head])
        head++;
    if (head == a_length && head == b_length) {
        text_append(out, a, a_length);
        return;
    }
    while (splits(a, a_length, head) || splits(b, b_length, head))
        head--;
    while (head + tail < shorter && a[a_length - 1 - tail] == b[b_length - 1 - tail])
        tail++;
    while (tail && (splits(a, a_length, a_length - tail) || splits(b, b_length, b_length - tail)))
        tail--;
    text_append(out, a, head);
    text_add(out, "*");
    text_append(out, a + a_length - tail, tail);
}

static size_t depth_of(const char *path)
{
    size_t depth = 0;

    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

static char *widened(const char *pattern, const char *name)
{
    const char *separators = depth_of(pattern) == depth_of(name) ? "/" : "";
    struct text out = {0};

    for (;; pattern++, name++) {
        size_t pattern_part = strcspn(pattern, separators), name_part = strcspn(name, separators);
        add_common(&out, pattern, pattern_part, name, name_part);
        pattern += pattern_part;
        name += name_part;
        if (!*pattern)
            return must(text_take(&out));
        text_add(&out, "/");
    }
}

void names_add(struct names *names, const char *name)
{
    uint64_t key = hash_string(0, name);

    if (!name || pool_find(&names->seen, key))
        return;
    must(pool_add(&names->seen, key, sizeof key));
    char *pattern = names->pattern ? widened(names->pattern, name) : must(string_copy(name));
    free(names->pattern);
    names->pattern = pattern;
    if (names->count < NAMES_LISTED)
        names->first[names->count] = name;
    names->count++;
}

void names_free(struct names *names)
{
    pool_free(&names->seen);
    free(names->pattern);
    *names = (struct names){0};
}
