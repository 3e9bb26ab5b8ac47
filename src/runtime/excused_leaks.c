#include "runtime/excused_leaks.h"

#include "runtime/session.h"
#include "runtime/shutdown_cause.h"
#include "runtime/sink.h"

static struct findings held;
static struct entry *excused;

void leaks_release(struct findings *out)
{
    findings_move(out, &held);
}

void leaks_hold(struct findings *leaks, struct findings *out)
{
    struct site *site;
    bool waits = leaks->first && is_intercepting && check_is_on(CHECK_INVALID_ID) &&
                 shutdown_cause(&site) != CLOSER_EXIT;

    leaks_release(out);
    findings_move(waits ? &held : out, leaks);
}

void leaks_drop_held(void)
{
    findings_free(&held);
}

void leaks_excuse(const struct site *opened)
{
    table_get(&excused, (uintptr_t)opened, sizeof *excused);
}

bool leaks_are_excused(const struct site *opened)
{
    return table_find(excused, (uintptr_t)opened);
}
