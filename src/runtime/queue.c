#include "runtime/queue.h"

#include "base/json.h"
#include "base/table.h"
#include "model/message.h"
#include "process/siblings.h"

/* A block that probes a million names must not fill the memory. Past these, notes are dropped, and
 * the first further finding of each problem counts for the rest. */
enum {
    MOST_NOTES = 1000,
    MOST_QUEUED = 10000
};

struct queued {
    struct entry entry;
    struct text members;
    uint64_t count;
};

static void describe(struct text *out, const struct finding *finding, const char *text,
                     bool is_allowed)
{
    const struct location *location = location_or_nowhere(finding->location);
    struct json json = {out, .depth = 3};

    finding_json(&json, finding);
    json_string(&json, "source_file", location->file);
    if (location->file)
        json_number(&json, "line", location->line);
    else
        json_null(&json, "line");
    json_string(&json, "function", location->function);
    json_string(&json, "text", text);
    json_number(&json, "_problem", finding_problem_key(finding));
    json_bool(&json, "_allowed", is_allowed);
}

void queue_add(const struct finding *finding, bool is_allowed)
{
    struct finding once = *finding;
    struct text text = {0};

    once.count = 1;
    finding_format(&text, &once, &(struct message_style){0});
    uint64_t key = hash_string(is_allowed, text_string(&text));
    struct entry **queue = &siblings->queue;
    pthread_mutex_lock(&siblings->queue_lock);
    struct queued *queued = table_find(*queue, key);
    if (!queued && table_count(*queue) >= MOST_QUEUED) {
        key = hash_mix(hash_mix(finding_problem_key(finding), finding->severity), is_allowed);
        queued = table_find(*queue, key);
    }
    if (!queued && (finding->severity != SEVERITY_NOTE || table_count(*queue) < MOST_NOTES) &&
        (queued = table_add(queue, key, sizeof *queued)))
        describe(&queued->members, finding, text_string(&text), is_allowed);
    if (queued)
        queued->count++;
    pthread_mutex_unlock(&siblings->queue_lock);
    text_free(&text);
}

static void free_queued(void *queued)
{
    text_free(&((struct queued *)queued)->members);
}

const char *queue_take(void)
{
    static struct text list;

    pthread_mutex_lock(&siblings->queue_lock);
    struct entry *queue = siblings->queue;
    siblings->queue = NULL;
    pthread_mutex_unlock(&siblings->queue_lock);
    text_clear(&list);
    for (const struct queued *queued = (void *)queue; queued; queued = table_next(queued)) {
        if (queued->members.failed)
            continue;
        text_format(&list, "%s{%s, \"count\": ", list.length ? ", " : "[",
                    text_string(&queued->members));
        text_number(&list, queued->count);
        text_add(&list, "}");
    }
    table_free(&queue, free_queued);
    if (list.length)
        text_add(&list, "]");
    return list.length && !list.failed ? list.data : NULL;
}
