#include "render/time_spent.h"

#include "render/html_parts.h"
#include "render/json.h"
#include "report/calls.h"

#include <inttypes.h>

enum {
    WIDTH = 100,
    INDENT = 18, /* where a line's words begin */
    LINES_SHOWN = 5,
    LINES_ON_PAGE = 10
};

static const char *const work_words[WORK_COUNT] = {"data", "metadata", "close or flush"};

/* Only transfers are known by their file and dataset. */
static bool can_tell(const struct report *report, const struct time_spent *spent)
{
    return spent->slowest && !report->filter.file && !report->filter.dataset && !report->inspected;
}

static bool is_shown(const struct report_call *call, size_t index, size_t most,
                     const struct time_spent *spent, const struct view *view)
{
    return call &&
           (view->all || (index < most && (!index || call->nanoseconds >= spent->hdf5 / 100)));
}

static struct words share(uint64_t part, uint64_t whole)
{
    struct words words = {"<1%"};
    double percent = 100.0 * (double)part / (double)larger(whole, 1);

    if (percent >= 1)
        snprintf(words.text, sizeof words.text, "%.0f%%", percent);
    return words;
}

static void add_process(struct text *out, const struct process *process)
{
    if (process->rank != NO_RANK && !process->is_worker)
        text_format(out, "rank %d", process->rank);
    else
        text_format(out, "process %" PRIu64, process->pid);
}

static void add_total(struct text *out, const struct time_spent *spent)
{
    text_format(out, "HDF5 took %s of the run: %s of %s", share(spent->hdf5, spent->run).text,
                words_duration(spent->hdf5 / spent->processes).text,
                words_duration(spent->run / spent->processes).text);
    if (spent->processes == 1)
        return;
    text_format(out, " (mean of %zu processes); slowest %s, in ", spent->processes,
                words_duration(spent->slowest->hdf5_nanoseconds).text);
    add_process(out, spent->slowest);
}

static void add_split(struct text *out, const struct time_spent *spent)
{
    for (int work = 0; work < WORK_COUNT; work++)
        text_format(out, "%s%s %s", work ? ", " : "", work_words[work],
                    words_duration(spent->work[work] / spent->processes).text);
    if (spent->waiting)
        text_format(out, ", waiting for a late rank %s",
                    words_duration(spent->waiting / spent->processes).text);
}

/* Nothing for the calls of one process. */
static void add_spread(struct text *out, const struct report_call *call)
{
    const struct call_share *slowest = slowest_share(call);

    if (call->share_count == 1)
        return;
    text_format(out, "mean %s, slowest %s (",
                words_duration(call->nanoseconds / call->share_count).text,
                words_duration(slowest->nanoseconds).text);
    add_process(out, slowest->process);
    text_add(out, ")");
    if (call->waiting > call->nanoseconds / 10)
        text_format(out, "; %s of the time is waiting for a late rank",
                    share(call->waiting, call->nanoseconds).text);
}

static void add_line(struct text *out, const struct report_call *call, uint64_t whole)
{
    struct text words = {0};

    text_format(out, "  %4s %9s  ", share(call->nanoseconds, whole).text,
                words_duration(call->nanoseconds).text);
    text_format(&words, "%" PRIu64 " x %s", call->calls, call->function);
    if (call->location) {
        text_add(&words, " at ");
        location_with_callers(&words, call->location);
    }
    /* Callers that do not fit go on the next line. */
    char *callers = words.length > WIDTH - INDENT ? strstr(words.data, " (from ") : NULL;
    if (callers)
        *callers++ = '\0';
    text_visible(out, text_string(&words));
    if (callers) {
        text_format(out, "\n%*s", INDENT, "");
        text_visible(out, callers);
    }
    text_add(out, "\n");
    text_clear(&words);
    add_spread(&words, call);
    if (words.length)
        text_format(out, "%*s%s\n", INDENT, "", words.data);
    text_free(&words);
}

void render_time_spent(struct text *out, const struct report *report, const struct view *view)
{
    struct time_spent spent = time_spent(report);
    const struct report_call *call = (void *)report->calls;

    if (!can_tell(report, &spent))
        return;
    text_add(out, "\n");
    add_total(out, &spent);
    text_add(out, "\n  ");
    add_split(out, &spent);
    text_format(out, "\nthe costliest lines%s:\n",
                spent.processes > 1 ? ", summed over processes" : "");
    for (size_t i = 0; is_shown(call, i, LINES_SHOWN, &spent, view); i++, call = table_next(call))
        add_line(out, call, spent.hdf5);
}

void html_time_spent(struct json *json, const struct report *report, const struct view *view)
{
    struct time_spent spent = time_spent(report);
    const struct report_call *call = (void *)report->calls;
    struct text words = {0};

    json_seconds(json, "left_out_of_rates", time_left_out_of_rates(report));
    if (!can_tell(report, &spent))
        return;
    json_open(json, "time_spent", '{');
    add_total(&words, &spent);
    json_take(json, "total", &words);
    add_split(&words, &spent);
    json_take(json, "split", &words);
    json_seconds(json, "seconds", spent.hdf5);
    json_number(json, "processes", spent.processes);
    json_open(json, "lines", '[');
    for (size_t i = 0; is_shown(call, i, LINES_ON_PAGE, &spent, view);
         i++, call = table_next(call)) {
        json_open(json, NULL, '{');
        json_string(json, "function", call->function);
        html_callers(json, "callers", call->location);
        json_number(json, "calls", call->calls);
        json_seconds(json, "seconds", call->nanoseconds);
        add_spread(&words, call);
        json_take(json, "spread", &words);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}
