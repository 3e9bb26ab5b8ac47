#include "model/suppression.h"

#include "base/system.h"
#include "base/table.h"
#include "model/suppression_glob.h"
#include "model/suppression_index.h"

#include <ctype.h>

#define BLANKS " \t\f\v"
#define SPECIAL "*?[\\#"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    LARGEST_FILE = 4 << 20
};

static char *trimmed(char *string)
{
    string += strspn(string, BLANKS);
    for (size_t length = strlen(string); length && strchr(BLANKS, string[length - 1]);)
        string[--length] = '\0';
    return string;
}

static char *decoded(const char *glob)
{
    struct text out = {0};

    for (const char *at = glob; *at;) {
        bool is_byte = string_starts(at, "\\x") && isxdigit((unsigned char)at[2]) &&
                       isxdigit((unsigned char)at[3]);
        char byte = is_byte ? (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16) : '\0';
        size_t length = byte ? 4 : *at == '\\' && at[1] ? 2 : 1;
        if (byte)
            text_format(&out, "%s%c", strchr(SPECIAL, byte) ? "\\" : "", byte);
        else
            text_append(&out, at, length);
        at += length;
    }
    return text_take(&out);
}

static const char *const quotes[][2] = {
    {"\"", "\""}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}};

/* If `glob` starts with a quote, the one that closes it; else NULL. */
static const char *closing_quote(const char *glob)
{
    for (size_t i = 0; i < LENGTH(quotes); i++)
        if (string_starts(glob, quotes[i][0]))
            return quotes[i][1];
    return NULL;
}

/* Appends `glob` without the quotes around it, or around its parts: "my file.h5":"/x". False if
 * one stays open. */
static bool unquote(struct text *out, const char *glob)
{
    for (const char *at = glob; *at;) {
        const char *quote = closing_quote(at), *start = at + (quote ? strlen(quote) : 0);
        const char *end =
            quote ? strstr(start, quote) : at + 1 + (*at == ':' ? 0 : strcspn(at + 1, ":"));
        if (!end)
            return false;
        text_append(out, start, (size_t)(end - start));
        at = end + (quote ? strlen(quote) : 0);
    }
    return true;
}

static const char *quoted_end(const char *glob)
{
    const char *quote = closing_quote(glob);

    return quote ? strstr(glob + strlen(quote), quote) : NULL;
}

static char *pattern_without_quotes(const char *glob)
{
    struct text plain = {0};
    char *pattern =
        unquote(&plain, glob) && plain.length != strlen(glob) ? decoded(text_string(&plain)) : NULL;

    text_free(&plain);
    return pattern;
}

static void keep(struct suppressions *suppressions, const char *check, const char *glob,
                 const char *origin, unsigned line)
{
    struct text rule = {0};

    text_format(&rule, "%s:%s", check, glob);
    uint64_t hash = hash_string(0, text_string(&rule));
    if (table_find(suppressions->hashes, hash) ||
        !table_add(&suppressions->hashes, hash, sizeof(struct entry))) {
        text_free(&rule);
        return;
    }
    char *text = text_take(&rule), *pattern = decoded(glob);
    struct suppression *item =
        text && pattern ? array_add(&suppressions->items, &suppressions->count, sizeof *item)
                        : NULL;
    if (item) {
        *item = (struct suppression){
            text,    string_copy(origin),          line, checks_matching(check),
            pattern, pattern_without_quotes(glob), hash};
        suppressions->checks |= item->checks;
        rule_index_add(&suppressions->index, item->glob, suppressions->count - 1);
        if (item->unquoted)
            rule_index_add(&suppressions->index, item->unquoted, suppressions->count - 1);
    } else {
        free(pattern);
        free(text);
    }
}

void suppressions_add(struct suppressions *suppressions, const char *rule, const char *origin,
                      unsigned line, struct text *problem)
{
    char *copy = string_copy(rule), *glob = copy;
    const char *check = copy ? trimmed(strsep(&glob, ":")) : NULL;

    if (!check)
        text_add(problem, "out of memory");
    else if (!glob)
        text_format(problem, "'%.80s' is not of the form check:glob", rule);
    else if (!checks_matching(check))
        text_format(problem, "unknown check '%.80s'; did you mean '%s'?", check,
                    check_nearest(check));
    else if (!*(glob = trimmed(glob)))
        text_format(problem, "nothing follows the colon; %s:* matches everything", check);
    else
        keep(suppressions, check, glob, origin, line);
    if (check && glob && !problem->length && closing_quote(glob) && !quoted_end(glob))
        text_format(problem, "%.80s has no closing quote, so the quote is taken as part of a name",
                    glob);
    free(copy);
}

static void cut_comment(char *line)
{
    for (char *at = line; *at; at++) {
        const char *end = *at == ':' ? quoted_end(at + 1 + strspn(at + 1, BLANKS)) : NULL;
        if (end) {
            at += end - at;
        } else if (*at == '#' && (at == line || strchr(BLANKS, at[-1]))) {
            *at = '\0';
            return;
        }
    }
}

void suppressions_parse(struct suppressions *suppressions, char *content, const char *origin,
                        struct text *problems)
{
    unsigned number = 0;

    for (char *line = content, *next; *line; line = next) {
        struct text problem = {0};
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end != '\0') + string_starts(end, "\r\n");
        *end = '\0';
        line += string_starts(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        cut_comment(line);
        number++;
        if (*(line = trimmed(line)))
            suppressions_add(suppressions, line, origin, number, &problem);
        if (problem.length) {
            text_separate(problems, "\n");
            text_visible(problems, origin);
            text_format(problems, ", line %u: ", number);
            text_visible(problems, problem.data);
        }
        text_free(&problem);
    }
}

bool suppressions_load(struct suppressions *suppressions, const char *path, struct text *problems)
{
    struct text content = {0};
    int error = file_read(path, LARGEST_FILE, &content);
    bool is_text = strlen(text_string(&content)) == content.length;

    if (error || !is_text) {
        text_separate(problems, "\n");
        text_add(problems, "cannot read the suppressions in ");
        text_visible(problems, path);
        text_format(problems, ": %s",
                    error ? strerror(error) : "it is UTF-16 or binary; save it as UTF-8");
    } else if (content.length) {
        suppressions_parse(suppressions, content.data, path, problems);
    }
    text_free(&content);
    return !error && is_text;
}

static bool rule_matches(const void *rules, size_t number, const struct finding *finding)
{
    const struct suppression *rule = (const struct suppression *)rules + number;

    return rule->checks >> finding->check & 1 &&
           (glob_matches(rule->glob, finding) ||
            (rule->unquoted && glob_matches(rule->unquoted, finding)));
}

struct suppression *suppressions_match(const struct suppressions *suppressions,
                                       const struct finding *finding)
{
    if (!(suppressions->checks >> finding->check & 1))
        return NULL;
    size_t first = rule_index_find(suppressions->index, finding, rule_matches, suppressions->items);
    return first == SIZE_MAX ? NULL : &suppressions->items[first];
}

void suppressions_free(struct suppressions *suppressions)
{
    for (size_t i = 0; i < suppressions->count; i++) {
        free(suppressions->items[i].rule);
        free(suppressions->items[i].origin);
        free(suppressions->items[i].glob);
        free(suppressions->items[i].unquoted);
    }
    free(suppressions->items);
    table_free(&suppressions->hashes, NULL);
    rule_index_free(&suppressions->index);
    *suppressions = (struct suppressions){0};
}

/* What a line cannot hold, or would not show, is written byte by byte. */
static void add_literal(struct text *out, const char *name)
{
    for (const char *at = name; *at;) {
        struct text shown = {0};
        char character[5] = "";
        uint32_t code;
        size_t length = larger(utf8_decode(at, &code), 1);
        text_visible(&shown, memcpy(character, at, length));
        if (shown.length != length || (*at == ' ' && (at == name || !at[1])))
            for (size_t i = 0; i < length; i++)
                text_format(out, "\\x%02x", (unsigned char)at[i]);
        else
            text_format(out, "%s%s",
                        strchr(SPECIAL, *at) || (at == name && closing_quote(at)) ? "\\" : "",
                        character);
        at += length;
        text_free(&shown);
    }
}

void suppression_for(struct text *out, const struct finding *finding)
{
    const char *name = finding->object;

    if (!name || strcmp(name, "/") == 0 || name[0] == '(')
        name = finding->file ? path_base(finding->file) : NULL;
    if (!name && finding->location && finding->location->file)
        name = path_base(finding->location->file);
    text_format(out, "%s:", check_name(finding->check));
    if (name && *name)
        add_literal(out, name);
    else
        text_add(out, "*");
}
