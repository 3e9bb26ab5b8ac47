#include "model/fix.h"

#include <string.h>

static const struct {
    const char *id, *wordings[DIALECT_COUNT];
} table[FIX_COUNT] = {
#define FIX(constant, id, ...) [FIX_##constant] = {id, {__VA_ARGS__}},
#include "model/fixes.def"
};

const char *fix_id(enum fix fix)
{
    return table[fix].id;
}

enum fix fix_find(const char *id)
{
    for (enum fix fix = FIX_NONE + 1; fix < FIX_COUNT; fix++)
        if (strcmp(id, table[fix].id) == 0)
            return fix;
    return FIX_NONE;
}

static const char *wording_of(enum fix fix, struct language language)
{
    enum dialect dialect = DIALECT_COUNT - 1;

    while (!speaks(language, dialect) || !table[fix].wordings[dialect])
        dialect--;
    return table[fix].wordings[dialect];
}

static void format_one(struct text *out, struct language language, const struct proposed_fix *fix)
{
    const char *rest = wording_of(fix->fix, language);

    for (const char *mark; (mark = strchr(rest, '{')); rest = strchr(mark, '}') + 1) {
        const char *argument = fix->arguments[mark[1] - '0'];
        language_spell(out, language, rest, (size_t)(mark - rest));
        if (argument && mark[2] == '(')
            language_spell(out, language, argument, strlen(argument));
        else
            text_add(out, argument ? argument : "?");
    }
    language_spell(out, language, rest, strlen(rest));
}

void fixes_format(struct text *out, struct language language, const struct proposed_fix *fixes,
                  size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i)
            text_add(out, fixes[i].joint == JOINT_OR ? "; or " : ", and ");
        format_one(out, language, &fixes[i]);
    }
}
