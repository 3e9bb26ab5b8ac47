#include "model/suppression_index.h"

enum {
    NO_WORD /* the key of the globs that any name may match */
};

struct word {
    struct entry entry;
    size_t *numbers, count;
};

struct search {
    struct entry *index;
    const struct finding *finding;
    bool (*matches)(const void *rules, size_t number, const struct finding *);
    const void *rules;
    size_t lowest;
};

static bool is_letter(char c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           (unsigned char)c > 0x7f;
}

/* Moves to the start of the next word, and returns its length; 0 at the end. */
static size_t next_word(const char **at)
{
    size_t length = 0;

    while (**at && !is_letter(**at))
        ++*at;
    while (is_letter((*at)[length]))
        length++;
    return length;
}

/* Where the glob's words stop being those of a name: at a set, an escape, or a line's number. */
static const char *literal_end(const char *glob)
{
    const char *end = strstr(glob, "+0x") ? glob : glob + strcspn(glob, "[\\");

    for (const char *colon = glob; (colon = strchr(colon, ':')) && colon < end; colon++)
        if (strchr("0123456789*?[", colon[1 + strspn(colon + 1, " ")]))
            return colon;
    return end;
}

/* Of its whole words, the one that has the fewest rules so far. */
static uint64_t key_for(struct entry *index, const char *glob)
{
    const char *at = glob, *end = literal_end(glob);
    uint64_t best = NO_WORD;
    size_t fewest = SIZE_MAX;

    for (size_t length; (length = next_word(&at)) && at + length <= end; at += length) {
        if ((at > glob && strchr("*?", at[-1])) || (at[length] && strchr("*?[\\", at[length])))
            continue;
        uint64_t key = hash_bytes(0, at, length);
        const struct word *word = table_find(index, key);
        if ((word ? word->count : 0) < fewest) {
            fewest = word ? word->count : 0;
            best = key;
        }
    }
    return best;
}

void rule_index_add(struct entry **index, const char *glob, size_t number)
{
    struct word *word = table_get(index, key_for(*index, glob), sizeof *word);
    size_t *added = word ? array_add(&word->numbers, &word->count, sizeof *added) : NULL;

    if (added)
        *added = number;
}

static void try_key(struct search *search, uint64_t key)
{
    const struct word *word = table_find(search->index, key);

    for (size_t i = 0; word && i < word->count && word->numbers[i] < search->lowest; i++)
        if (search->matches(search->rules, word->numbers[i], search->finding))
            search->lowest = word->numbers[i];
}

static void try_name(struct search *search, const char *name)
{
    for (size_t length; name && (length = next_word(&name)); name += length)
        try_key(search, hash_bytes(0, name, length));
}

static void try_frame(struct search *search, const struct location *frame)
{
    try_name(search, frame->function);
    try_name(search, frame->qualified);
    try_name(search, frame->file);
    try_name(search, frame->module);
}

size_t rule_index_find(struct entry *index, const struct finding *finding,
                       bool (*matches)(const void *rules, size_t number, const struct finding *),
                       const void *rules)
{
    struct search search = {index, finding, matches, rules, SIZE_MAX};

    try_key(&search, NO_WORD);
    try_name(&search, finding->object);
    try_name(&search, finding->file);
    try_frame(&search, location_or_nowhere(finding->location));
    try_frame(&search, call_site_of(finding->location));
    return search.lowest;
}

static void free_word(void *word)
{
    free(((struct word *)word)->numbers);
}

void rule_index_free(struct entry **index)
{
    table_free(index, free_word);
}
