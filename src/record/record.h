/* This process's record: lines are appended once, and their counters are then changed in place.
 * So it never grows with the number of transfers. The caller holds h5san's lock.
 *
 * Without an open record, or once it is full, nothing is written and positions are 0. */
#ifndef H5SAN_RECORD_RECORD_H
#define H5SAN_RECORD_RECORD_H

#include "record/line.h"
#include "record/mapped_file.h"

typedef uint32_t position;

/* Rises when a record is opened and at a fork. Whatever was written under another generation is
 * not in the current record. Never 0. */
extern uint32_t record_generation;
extern struct mapped_file record_file;
extern position record_header;
extern char *record_mapped_header; /* its address, if a store there goes straight to the file */
extern uint64_t record_statuses[STATUS_COUNT];

/* The file, which lags behind the memory, shows an independent call as being in progress. */
extern bool record_shows_call;

struct record_origin {
    const char *hdf5; /* release and path */
    uint64_t image;   /* with the process's id, it is the same for the records of all its HDF5s */
    bool forked, follows_mpi;
    void (*complain)(const char *format, ...);
};

void record_open(const struct options *options, const struct record_origin *origin);

static inline bool record_is_open(void)
{
    return record_file.bytes != NULL;
}

/* Of the open record. */
const char *record_path(void);

/* Starts a line, to be filled by the functions of record/line.h. One line at a time. */
ASIDE struct text *record_line(const char *kind);

/* The same for a kind that only format 2 has. */
ASIDE struct text *record_brief_line(const char *kind);

/* Appends that line, and returns the position of the byte at `offset` in it. */
ASIDE position record_commit(size_t offset);

/* The same for a finding, which may use the room that is kept back for when the disk fills. */
ASIDE position record_commit_urgent(size_t offset);

/* A later position in the same line. */
static inline position position_past(position first, size_t distance)
{
    return first ? first + (position)distance : 0;
}

/* Sets counter number `index` of those at `counters`. */
static inline void record_count(position counters, size_t index, uint64_t value)
{
    if (RARELY(!counters))
        return;
    counter_digits(record_file.bytes + counters + index * COUNTER_STEP, value);
    mapped_file_touch(&record_file, counters + index * COUNTER_STEP, COUNTER_DIGITS);
}

/* The same for one that mostly changes in its last two digits. `*held` is what it holds. */
static inline void record_recount(position counters, size_t index, uint64_t *held, uint64_t value)
{
    if (RARELY(!counters || !record_file.shared || !counter_is_near(*held, value)))
        record_count(counters, index, value);
    else
        counter_last_digits(record_file.bytes + counters + index * COUNTER_STEP, value);
    *held = value;
}

/* Makes what was stored so far outlive a kill. */
ASIDE void record_sync(void);

/* Sets one of the header's STATUS_ counters. */
static inline void record_status(unsigned counter, uint64_t value)
{
    if (counter > STATUS_TICKS && record_statuses[counter] == value)
        return;
    if (counter < STATUS_TICKS ||
        RARELY(!record_mapped_header || !counter_is_near(record_statuses[counter], value)))
        record_count(record_header, counter, value);
    else
        counter_last_digits(record_mapped_header + counter * COUNTER_STEP, value);
    record_statuses[counter] = value;
    /* Otherwise a later death would be blamed on a call that had returned. */
    if (counter == STATUS_TICKS && RARELY(record_shows_call))
        record_sync();
}

/* Overwrites room made by line_room. */
void record_text(position room, size_t width, const char *value);

/* Sets and clears STATE_ bits. */
void record_mark(unsigned set, unsigned clear);

/* Says once what went missing, and marks the record partial. */
COLD void record_shortfall(const char *what, int error);

/* From now on, it says nothing. */
void record_hush(void);

/* Calls record_note_alive if the last time is a second before `now`. */
void record_tick(uint64_t now);

/* From now on each tick is a sign of life, which shows which of a process's records has its latest
 * call. Needs no lock. */
void record_tick_always(void);

/* Notes that the process is alive, and syncs. */
COLD void record_note_alive(void);

/* Takes the result of mapped_file_send or mapped_file_sync. */
void record_note_written(int error);

/* Notes that the process is alive, and makes the record visible on other nodes. */
void record_heartbeat(void);
void record_finish(int exit_status);

/* In the child of a fork: the record stays the parent's. */
void record_disown(void);

#endif
