#include "runtime/sink.h"

#include "model/launcher.h"
#include "model/message.h"
#include "process/console.h"
#include "process/mpi.h"
#include "record/finding_data.h"
#include "record/standing.h"
#include "runtime/last_failures.h"
#include "symbol/symbol.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Limits for one check at one line, so that a loop over names fills neither screen nor memory. */
enum {
    MOST_KEPT = 200,
    MOST_PRINTED = 10,
    MOST_CAUSES = 20000
};

struct known {
    struct entry entry;
    struct finding *finding;
    struct quota *quota;
    uint64_t printed;
    uint32_t generation;
    position counters;
    bool suppressed;
    bool shown; /* a note whose failure the user saw */
};

/* What each suppression hides has a quota of its own, so it cannot crowd out other findings. */
struct quota {
    struct entry entry;
    struct known *overflow[SEVERITY_COUNT];
    bool suppressed;
    uint64_t kept, printed;
};

struct cause_entry {
    struct entry entry;
    struct known *known;
};

check_set disabled_checks;
struct suppressions live_suppressions;

static struct {
    struct entry *known, *quotas, *causes;
    uint64_t counts[CHECK_COUNT][SEVERITY_COUNT];
    uint64_t sequence, unprinted;
    bool must_halt, hinted;
} seen;

static void (*observer)(const struct finding *finding);

static void print(const struct finding *finding)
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
    if (location_lacks_lines(finding->location) && !seen.hinted) {
        seen.hinted = true;
        text_add(&message, "h5san: " DEBUG_INFORMATION_HINT "\n");
    }
    console_write(&message);
    free(once.help);
    text_free(&message);
}

static position record_finding(const struct finding *finding)
{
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
    return record_commit_urgent(
        line_counters(line, "seen", (uint64_t[SEEN_COUNTERS]){1, [SEEN_STANDING] = STANDING_VOID},
                      SEEN_COUNTERS));
}

static bool is_loud(const struct known *known)
{
    enum severity severity = known->finding->severity;

    return severity >= SEVERITY_WARNING || (severity == SEVERITY_NOTE && known->shown);
}

/* What the record cannot take is printed even under `h5san run`, so that it is not lost. */
static bool prints_live(const struct known *known)
{
    return is_loud(known) &&
           (settings.print || console_is_file() || (settings.record_dir[0] && !known->counters));
}

static bool may_print_again(const struct known *known)
{
    return !settings.max_repeats ||
           (known->printed < settings.max_repeats &&
            known->quota->printed < larger(MOST_PRINTED, settings.max_repeats));
}

static void count(struct known *known, uint64_t times, const struct findings *list)
{
    const struct finding *finding = known->finding;

    known->shown |= list->failure_shown;
    if (needs_recording(&known->generation))
        known->counters = record_finding(finding);
    record_count(known->counters, SEEN_COUNT, known->finding->count += times);
    record_count(known->counters, SEEN_SEQUENCE, ++seen.sequence);
    record_count(known->counters, SEEN_SHOWN, known->shown);
    if (list->failed_call && finding->severity == SEVERITY_NOTE)
        last_failures_add(list->failed_call, finding, known->counters);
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

static struct finding *overflow_for(const struct finding *finding)
{
    struct findings list = {0};
    struct finding *overflow = finding_add(&list, finding->check, "overflow",
                                           "after %d different ones at this line, further findings "
                                           "of this kind are only counted",
                                           MOST_KEPT);

    finding_rate(overflow, finding->severity);
    finding_locate(overflow, finding->location);
    return overflow;
}

static const struct suppression *rule_for(const struct finding *finding)
{
    if (live_suppressions.count)
        symbol_resolve_once(finding->location);
    return suppressions_match(&live_suppressions, finding);
}

/* Takes `finding` if it is the first of its identity. */
static struct known *keep(struct finding *finding, struct quota *quota)
{
    struct known *known = table_get(&seen.known, identity(finding), sizeof *known);

    if (known && !known->finding) {
        finding_word_help(finding);
        known->finding = finding;
        known->quota = quota;
        known->suppressed = quota->suppressed || rule_for(finding);
        quota->kept++;
        finding->count = 0;
    }
    return known;
}

static struct quota *quota_for(const struct finding *finding)
{
    const struct suppression *rule = rule_for(finding);
    uint64_t key =
        hash_mix(hash_mix(finding->check, (uintptr_t)finding->location), rule ? rule->hash : 0);
    struct quota *quota = table_get(&seen.quotas, key, sizeof *quota);

    if (quota)
        quota->suppressed = rule != NULL;
    return quota;
}

static struct known *known_for(struct finding *finding)
{
    struct known *known = table_find(seen.known, identity(finding));
    struct quota *quota = known ? NULL : quota_for(finding);

    if (!quota)
        return known;
    if (quota->kept < MOST_KEPT)
        return keep(finding, quota);
    if (quota->overflow[finding->severity])
        return quota->overflow[finding->severity];
    struct finding *overflow = overflow_for(finding);
    /* With these names a report finds the same rule for it. */
    if (quota->suppressed)
        finding_about(overflow, finding->file, finding->object);
    known = overflow ? keep(overflow, quota) : NULL;
    if (!known || known->finding != overflow)
        finding_free(overflow);
    return quota->overflow[finding->severity] = known;
}

static void remember_cause(uint64_t cause, struct known *known)
{
    struct cause_entry *entry = cause && table_count(seen.causes) < MOST_CAUSES
                                    ? table_get(&seen.causes, cause, sizeof *entry)
                                    : NULL;

    if (entry)
        entry->known = known;
}

static void announce(struct known *known, struct finding *finding)
{
    if (known->suppressed)
        return;
    if (prints_live(known) && may_print_again(known)) {
        known->printed++;
        known->quota->printed++;
        print(finding);
    } else if (prints_live(known) && finding->severity != SEVERITY_NOTE) {
        seen.unprinted++;
    }
    if (observer) {
        symbol_resolve_once(finding->location);
        finding_word_help(finding);
        observer(finding);
    }
}

static void take_one(struct finding *finding, const struct findings *list)
{
    uint64_t times = finding->count;
    struct known *known = known_for(finding);

    if (known) {
        remember_cause(finding->cause, known);
        count(known, times, list);
        announce(known, finding);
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
        if (check_is_on(finding->check))
            take_one(finding, findings);
        else
            finding_free(finding);
    }
    *findings = (struct findings){0};
}

bool finding_repeats(struct findings *findings, uint64_t cause)
{
    const struct cause_entry *entry = table_find(seen.causes, cause);

    findings->next_cause = entry ? 0 : cause;
    if (!entry)
        return false;
    count(entry->known, 1, findings);
    announce(entry->known, entry->known->finding);
    return true;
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
        if (check_is_on(check))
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

    if (known && settings.print && !known->printed && !known->suppressed)
        print(cause);
    if (seen.unprinted)
        console_say("%" PRIu64 " more finding%s like those above; max_repeats=0 prints them all",
                    seen.unprinted, plural(seen.unprinted));
    seen.unprinted = 0;
}

static void free_known(void *known)
{
    finding_free(((struct known *)known)->finding);
}

void sink_disown(void)
{
    last_failures_disown();
    table_free(&seen.known, free_known);
    table_free(&seen.quotas, NULL);
    table_free(&seen.causes, NULL);
    memset(&seen, 0, sizeof seen);
}
