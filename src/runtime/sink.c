#include "runtime/sink.h"

#include "model/launcher.h"
#include "model/message.h"
#include "process/console.h"
#include "process/heap.h"
#include "process/mpi.h"
#include "process/siblings.h"
#include "record/finding_data.h"
#include "record/standing.h"
#include "runtime/last_failures.h"
#include "runtime/listener.h"
#include "runtime/queue.h"
#include "symbol/symbol.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* A loop over names must fill neither the memory nor the record. */
enum {
    MOST_KEPT = 200,    /* findings of one problem */
    MOST_NAMED = 50000, /* objects of one problem, after those */
    MOST_CAUSES = 20000,
    LATEST_WIDTH = 160
};

struct known {
    struct entry entry;
    struct finding *finding;
    struct quota *quota;
    struct printing *printing;
    uint32_t generation, number; /* the record's */
    position counters, latest;
    bool suppressed, was_printed;
    bool shown;       /* a note whose failure the user saw */
    bool has_unnamed; /* the record says so */
};

/* Each problem has its own, and so has what each suppression hides: none crowds out another. */
struct quota {
    struct entry entry;
    struct known *overflow;
    struct entry *named;
    bool suppressed;
    uint64_t kept, follows;
};

/* Of a problem, or of a state that a printed finding left. */
struct printing {
    struct entry entry;
    uint64_t times;
    enum severity severity;
};

struct cause_entry {
    struct entry entry;
    struct known *known;
};

check_set disabled_checks, idle_checks;
struct suppressions live_suppressions;
bool (*sink_editor)(struct finding *, const struct findings *, struct site *);

static struct {
    struct entry *known, *quotas, *causes, *printed;
    uint64_t counts[CHECK_COUNT][SEVERITY_COUNT];
    const struct cause_entry *last_cause;
    struct known *stand_in; /* has counted the failure that is being taken */
    uint32_t recorded;
    bool must_halt, hinted;
} seen;

static void (*observer)(const struct finding *finding);

COLD static void print(const struct finding *finding)
{
    struct text message = {0};
    struct finding once = *finding;
    char rank_text[24];
    int rank = launcher_rank(), size = launcher_size();

    mpi_world(&rank, &size);
    snprintf(rank_text, sizeof rank_text, "rank %d", rank);
    symbol_resolve_once(finding->location);
    once.count = 1;
    once.help = NULL;
    finding_word_help(&once);
    finding_format(&message, &once,
                   &(struct message_style){.color = console_has_color(),
                                           .ranks = rank == NO_RANK ? NULL : rank_text});
    if (location_lacks_lines(finding->location) && !seen.hinted &&
        siblings_may_say(libdw_lines_hint())) {
        seen.hinted = true;
        text_format(&message, "h5san: %s\n", libdw_lines_hint());
    }
    console_write(&message);
    free(once.help);
    text_free(&message);
}

COLD static void record_finding(struct known *known, bool names_latest)
{
    const struct finding *finding = known->finding;
    uint32_t site = site_recorded(finding->location ? site_of(finding->location) : NULL);
    struct text *line = record_line("finding");

    line_string(line, "check", check_name(finding->check));
    line_string(line, "severity", severity_name(finding->severity));
    line_number(line, "site", site);
    line_string(line, "file", finding->file);
    line_string(line, "object", finding->object);
    line_string(line, "message", finding->message);
    for (size_t i = 0; i < finding->note_count; i++)
        line_string(line, "note", finding->notes[i]);
    line_string(line, "help", finding->help);
    finding_data_write(line, finding);
    line_number(line, "number", known->number = ++seen.recorded);
    size_t room = names_latest ? line_room(line, "latest", LATEST_WIDTH) : 0;
    size_t counters = line_counters(
        line, "seen", (uint64_t[SEEN_COUNTERS]){1, [SEEN_STANDING] = STANDING_VOID}, SEEN_COUNTERS);
    known->counters = record_commit_urgent(counters);
    known->latest = room && known->counters ? known->counters - (counters - room) : 0;
}

static bool is_loud(const struct known *known)
{
    enum severity severity = known->finding->severity;

    return severity >= SEVERITY_WARNING || (severity == SEVERITY_NOTE && known->shown);
}

/* A process that halts does not return to Python. */
static bool is_left_to_listener(const struct finding *finding)
{
    return listener->shows && finding->severity >= SEVERITY_WARNING && !console_is_file() &&
           !settings.halt_on_error && !settings.abort_on_error;
}

/* What the record cannot take is printed even under `h5san run`, so that it is not lost. */
static bool prints_live(const struct known *known)
{
    return is_loud(known) && !is_left_to_listener(known->finding) &&
           (settings.print || console_is_file() || (settings.record_dir[0] && !known->counters));
}

static void follow_failure(const struct call *call, const struct known *known)
{
    struct known *stand_in = seen.stand_in;

    if (!stand_in) {
        last_failures_add(call, known->finding, known->counters);
        return;
    }
    last_failures_replace(stand_in->finding, known->finding, known->counters);
    record_count(stand_in->counters, SEEN_COUNT, --stand_in->finding->count);
    record_text(stand_in->latest, LATEST_WIDTH, "");
    seen.counts[stand_in->finding->check][SEVERITY_NOTE]--;
    seen.stand_in = NULL;
}

static void count(struct known *known, uint64_t times, const struct findings *list)
{
    const struct finding *finding = known->finding;

    if (listener_allows(finding)) {
        seen.counts[finding->check][finding->severity] += known->suppressed ? 0 : times;
        return;
    }
    if (needs_recording(&known->generation))
        record_finding(known, list->latest);
    if ((known->shown |= list->failure_shown))
        record_count(known->counters, SEEN_SHOWN, true);
    if (list->latest)
        record_text(known->latest, LATEST_WIDTH, list->latest);
    record_count(known->counters, SEEN_COUNT, known->finding->count += times);
    record_count(known->counters, SEEN_SEQUENCE, ++siblings->findings);
    if (list->failed_call && finding->severity == SEVERITY_NOTE)
        follow_failure(list->failed_call, known);
    if (finding->count == times)
        record_sync();
    if (known->suppressed)
        return;
    seen.counts[finding->check][finding->severity] += times;
    seen.must_halt |= finding->severity == SEVERITY_ERROR;
}

static uint64_t identity(const struct finding *finding)
{
    uint64_t key =
        hash_mix(hash_mix(finding->check, finding->severity), (uintptr_t)finding->location);

    return hash_string(hash_string(hash_string(key, finding->message), finding->file),
                       finding->object);
}

static struct finding *overflow_for(const struct finding *finding, const struct quota *quota)
{
    struct findings list = {0};
    struct finding *overflow = finding_add(&list, finding->check, finding->variant,
                                           "after %d different ones at this line, further findings "
                                           "of this kind are only counted",
                                           MOST_KEPT);

    finding_rate(overflow, finding->severity);
    finding_locate(overflow, finding->location);
    finding_follows(overflow, quota->follows);
    /* With these names a report finds the same rule for it. */
    if (quota->suppressed)
        finding_about(overflow, finding->file, finding->object);
    return overflow;
}

static const struct suppression *rule_for(const struct finding *finding)
{
    if (live_suppressions.count)
        symbol_resolve_once(finding->location);
    return suppressions_match(&live_suppressions, finding);
}

/* Takes `finding` if there is memory. */
static struct known *keep(struct finding *finding, struct quota *quota, uint64_t key)
{
    struct known *known = table_add(&seen.known, key, sizeof *known);

    if (known) {
        finding_word_help(finding);
        known->finding = finding;
        known->quota = quota;
        known->suppressed = quota->suppressed || rule_for(finding);
        quota->kept++;
        quota->follows = finding->follows;
        finding->count = 0;
    }
    return known;
}

static struct quota *quota_for(const struct finding *finding, const char *variant)
{
    const struct suppression *rule = rule_for(finding);
    uint64_t key = hash_mix(hash_mix(finding->check, finding->severity), rule ? rule->hash : 0);

    key = hash_string(hash_mix(key, (uintptr_t)finding->location), variant);
    struct quota *quota = table_get(&seen.quotas, key, sizeof *quota);
    if (quota)
        quota->suppressed = rule != NULL;
    return quota;
}

static struct known *known_for(struct finding *finding)
{
    struct known *known = table_find(seen.known, identity(finding));
    struct quota *quota = known ? NULL : quota_for(finding, finding->variant);

    if (!quota)
        return known;
    if (quota->overflow)
        return quota->overflow;
    if (quota->kept < MOST_KEPT)
        return keep(finding, quota, identity(finding));
    struct finding *overflow = overflow_for(finding, quota);
    quota->overflow = overflow ? keep(overflow, quota, quota->entry.key) : NULL;
    if (!quota->overflow)
        finding_free(overflow);
    /* Soon the failures at this line are no longer looked into, but they stay the same problem. */
    struct quota *later = quota_for(finding, "unexplained");
    if (later && !later->kept)
        later->overflow = quota->overflow;
    return quota->overflow;
}

/* Records what a finding was about that `known` only counts. Programs try names without end, so
 * those of handled failures are left out. */
static void name_subject(struct known *known, const char *file, const char *object)
{
    struct quota *quota = known->quota;
    uint64_t key = hash_string(hash_string(0, file), object);

    if (!known->counters || known->has_unnamed || known->suppressed || !(file || object) ||
        table_find(quota->named, key))
        return;
    known->has_unnamed = (known->finding->severity == SEVERITY_NOTE && !known->shown) ||
                         table_count(quota->named) == MOST_NAMED ||
                         !table_add(&quota->named, key, sizeof(struct entry));
    struct text *line = record_line("also");
    line_number(line, "finding", known->number);
    line_string(line, "file", known->has_unnamed ? NULL : file);
    line_string(line, "object", known->has_unnamed ? NULL : object);
    record_commit(0);
}

static struct known *known_by_cause(uint64_t cause)
{
    if (!seen.last_cause || seen.last_cause->entry.key != cause)
        seen.last_cause = table_find(seen.causes, cause);
    return seen.last_cause ? seen.last_cause->known : NULL;
}

static void remember_cause(uint64_t cause, struct known *known)
{
    seen.last_cause = NULL;
    /* Starting afresh keeps room for what the program does now. */
    if (table_count(seen.causes) >= MOST_CAUSES)
        table_free(&seen.causes, NULL);
    struct cause_entry *entry = cause ? table_get(&seen.causes, cause, sizeof *entry) : NULL;
    if (entry)
        entry->known = known;
}

/* A problem is printed again only if it gets worse, and what follows from it likewise. */
static bool is_news(struct known *known)
{
    const struct finding *finding = known->finding;
    const struct printing *cause = table_find(seen.printed, finding->follows);

    if (!known->printing) {
        symbol_resolve_once(finding->location);
        known->printing =
            table_get(&seen.printed, finding_problem_key(finding), sizeof *known->printing);
    }
    if (!settings.max_repeats || !known->printing)
        return true;
    if (settings.max_repeats == 1 && cause && cause->severity >= finding->severity)
        return false;
    return known->printing->times < settings.max_repeats ||
           known->printing->severity < finding->severity;
}

static void note_printed(struct printing *printing, enum severity severity)
{
    if (printing) {
        printing->times++;
        printing->severity = (enum severity)larger(printing->severity, severity);
    }
}

ASIDE static void print_if_news(struct known *known, const struct finding *finding)
{
    bool prints = prints_live(known) && is_news(known);

    if (prints)
        note_printed(known->printing, finding->severity);
    if (known->printing && known->printing->times && known->finding->leaves)
        note_printed(table_get(&seen.printed, known->finding->leaves, sizeof(struct printing)),
                     finding->severity);
    if (prints) {
        known->was_printed = true;
        print(finding);
    } else if (prints_live(known) && finding->severity != SEVERITY_NOTE) {
        siblings->unprinted++;
    }
}

/* Of the findings that doom a call, the first is its explanation. */
static void announce(struct known *known, struct finding *finding, struct findings *list)
{
    if (known->suppressed)
        return;
    bool is_allowed = listener_allows(finding);
    bool explains = listener->explains && list->dooms_call &&
                    (list->failed_call || finding->severity == SEVERITY_ERROR);

    if (!is_allowed && (known->printing || is_loud(known)))
        print_if_news(known, finding);
    if (observer || listener->queues || explains) {
        symbol_resolve_once(finding->location);
        finding_word_help(finding);
    }
    if (listener->queues)
        queue_add(finding, is_allowed);
    if (explains) {
        listener_offer(finding);
        list->dooms_call = false;
    }
    if (observer) {
        heap_set_own(false);
        observer(finding);
        heap_set_own(true);
    }
}

static void take_one(struct finding *finding, struct findings *list)
{
    uint64_t times = finding->count;
    struct known *known = known_for(finding);

    if (known) {
        remember_cause(finding->cause, known);
        count(known, times, list);
        if (known == known->quota->overflow && !listener_allows(finding))
            name_subject(known, finding->file, finding->object);
        announce(known, finding, list);
    } else {
        out_of_memory();
        if (finding->severity >= SEVERITY_WARNING)
            print(finding);
    }
    if (!known || known->finding != finding)
        finding_free(finding);
}

void sink_take(struct findings *findings, struct site *site)
{
    if (findings->incomplete)
        out_of_memory();
    for (struct finding *finding; (finding = findings_take(findings));) {
        if (!finding->location)
            finding->location = site_location(site);
        if (sink_editor ? sink_editor(finding, findings, site)
                        : !(disabled_checks >> finding->check & 1))
            take_one(finding, findings);
        else
            finding_free(finding);
    }
    *findings = (struct findings){0};
}

STRAIGHT bool finding_repeats(struct findings *findings, uint64_t cause)
{
    struct known *known = known_by_cause(cause);

    findings->next_cause = known ? 0 : cause;
    if (!known)
        return false;
    count(known, 1, findings);
    /* What stands for the findings past a quota explains none of them. */
    findings->dooms_call &= known != known->quota->overflow;
    announce(known, known->finding, findings);
    return true;
}

bool finding_only_counts(uint64_t cause)
{
    return !observer && !listener->queues && !sink_editor && settings.max_repeats == 1 &&
           known_by_cause(cause);
}

void finding_repeats_on(uint64_t cause, const char *file, const char *object)
{
    struct known *known = known_by_cause(cause);

    if (known && (string_compare(known->finding->file, file) != 0 ||
                  string_compare(known->finding->object, object) != 0))
        name_subject(known, file, object);
}

bool sink_needs_each(enum check check)
{
    return observer || sink_editor || listener->queues || listener->explains ||
           live_suppressions.checks >> check & 1;
}

bool sink_may_be_cause(uint64_t cause)
{
    const struct known *known = known_by_cause(cause);

    return known && last_failures_may_be_cause(known->finding);
}

void sink_take_instead(struct findings *findings, struct site *site, uint64_t cause)
{
    seen.stand_in = known_by_cause(cause);
    sink_take(findings, site);
    seen.stand_in = NULL;
}

void sink_record_settings(void)
{
    static uint64_t recorded;
    uint64_t state =
        hash_mix(hash_mix(record_generation, disabled_checks), live_suppressions.count);

    if (!record_is_open() || state == recorded)
        return;
    recorded = state;
    for (enum check check = 0; check < CHECK_COUNT; check++) {
        if (!(disabled_checks >> check & 1))
            continue;
        line_string(record_line("disabled"), "check", check_name(check));
        record_commit(0);
    }
    for (size_t i = 0; i < live_suppressions.count; i++) {
        struct text *line = record_line("suppression");
        line_string(line, "rule", live_suppressions.items[i].rule);
        line_string(line, "origin", live_suppressions.items[i].origin);
        line_number(line, "line", live_suppressions.items[i].line);
        record_commit(0);
    }
}

uint64_t sink_count(enum check check, enum severity severity)
{
    return seen.counts[check][severity];
}

void sink_observe(void (*new_observer)(const struct finding *finding))
{
    observer = new_observer;
}

void sink_halt_if_asked(void)
{
    if (!seen.must_halt || !(settings.halt_on_error || settings.abort_on_error))
        return;
    record_mark(STATE_HALTED, 0);
    record_finish(1);
    fflush(stdout);
    if (settings.abort_on_error)
        abort();
    /* Exit handlers would close HDF5 from inside one of its own calls. */
    _exit((int)settings.exitcode);
}

void sink_finish(int exit_status)
{
    const struct finding *cause = exit_status ? last_failures_conclude() : NULL;
    const struct known *known = cause ? table_find(seen.known, identity(cause)) : NULL;

    if (known && settings.print && !known->was_printed && !known->suppressed)
        print(cause);
    uint64_t unprinted = atomic_exchange(&siblings->unprinted, 0);
    if (unprinted)
        console_say("%" PRIu64 " more finding%s like those above; max_repeats=0 prints them all",
                    unprinted, plural(unprinted));
}

static void free_known(void *known)
{
    finding_free(((struct known *)known)->finding);
}

static void free_quota(void *quota)
{
    table_free(&((struct quota *)quota)->named, NULL);
}

void sink_disown(void)
{
    last_failures_disown();
    table_free(&seen.known, free_known);
    table_free(&seen.quotas, free_quota);
    table_free(&seen.printed, NULL);
    table_free(&seen.causes, NULL);
    memset(&seen, 0, sizeof seen);
    siblings->unprinted = 0;
}
