#include "model/fix.h"

#include <string.h>

static const struct {
    const char *id, *wording;
} table[FIX_COUNT] = {
#define FIX(constant, id, wording) [FIX_##constant] = {id, wording},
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

static void format_one(struct text *out, const struct proposed_fix *fix)
{
    const char *rest = table[fix->fix].wording;

    for (const char *mark; (mark = strchr(rest, '{')); rest = mark + strlen("{0}")) {
        const char *argument = fix->arguments[mark[1] - '0'];
        text_append(out, rest, (size_t)(mark - rest));
        text_add(out, argument ? argument : "?");
    }
    text_add(out, rest);
}

void fixes_format(struct text *out, const struct proposed_fix *fixes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i)
            text_add(out, fixes[i].joint == JOINT_OR ? "; or " : ", and ");
        format_one(out, &fixes[i]);
    }
}
