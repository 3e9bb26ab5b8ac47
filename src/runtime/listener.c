#include "runtime/listener.h"

#include "model/message.h"
#include "process/console.h"
#include "process/python.h"
#include "record/record.h"

#include <stdio.h>
#include <stdlib.h>

struct explanation {
    const void *code; /* NULL once it was taken or withdrawn */
    int offset;
    char text[];
};

static struct listener own;
struct listener *listener = &own;
static bool has_key;

static void withdraw(struct listener *owner, struct explanation *explanation)
{
    if (explanation && explanation->code) {
        explanation->code = NULL;
        owner->explanations--;
    }
}

static void end_thread(void *explanation)
{
    withdraw(&own, explanation);
    free(explanation);
}

static void make_key(void)
{
    has_key = pthread_key_create(&own.latest, end_thread) == 0;
}

struct listener *listener_own(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_key);
    return has_key ? &own : NULL;
}

void listener_set(struct listener *shared)
{
    listener = shared;
    listener_tell_record();
    if (listener->drops_record)
        record_hush();
}

void listener_tell_record(void)
{
    if (!record_is_open())
        return;
    snprintf(listener->record, sizeof listener->record, "%s", record_path());
    snprintf(listener->job, sizeof listener->job, "%s", settings.job);
}

ASIDE static check_set allowed_checks(void)
{
    struct text unknown = {0};
    check_set allowed = checks_listed(listener->allowed, &unknown);

    text_free(&unknown);
    return allowed;
}

bool listener_allows(const struct finding *finding)
{
    return RARELY(listener->allowed[0]) && allowed_checks() >> finding->check & 1;
}

void listener_offer(const struct finding *finding)
{
    const struct python_stack *stack = python_stack();
    struct finding once = *finding;
    struct text text = {0};

    if (!stack || !stack->places[0].code)
        return;
    once.count = 1;
    finding_format(&text, &once, &(struct message_style){0});
    struct explanation *earlier = pthread_getspecific(listener->latest);
    struct explanation *latest = text.failed ? NULL : malloc(sizeof *latest + text.length + 1);
    if (latest && pthread_setspecific(listener->latest, latest) == 0) {
        latest->code = stack->places[0].code;
        latest->offset = stack->places[0].offset;
        memcpy(latest->text, text.data, text.length + 1);
        listener->explanations++;
        withdraw(listener, earlier);
        free(earlier);
    } else {
        free(latest);
    }
    text_free(&text);
}

void listener_withdraw(void)
{
    if (listener->explanations)
        withdraw(listener, pthread_getspecific(listener->latest));
}

const char *listener_explanation(const void *code, int offset)
{
    struct explanation *latest = own.explanations ? pthread_getspecific(own.latest) : NULL;

    if (!latest || latest->code != code || latest->offset != offset)
        return NULL;
    withdraw(&own, latest);
    return latest->text;
}
