/* Tells state that this process made from state that a fork handed down, and brings sites into the
 * record when they are first needed. */
#ifndef H5SAN_RUNTIME_GENERATION_H
#define H5SAN_RUNTIME_GENERATION_H

#include "process/site.h"
#include "record/record.h"

/* The record generation at which this process began. */
extern uint32_t first_generation;

static inline bool is_inherited(uint32_t generation)
{
    return generation < first_generation;
}

/* True once for each record: the caller then writes whatever `generation` belongs to. */
static inline bool needs_recording(uint32_t *generation)
{
    bool stale = *generation != record_generation;

    *generation = record_generation;
    return RARELY(stale) && record_is_open();
}

/* A number that nothing else in the record has. */
uint32_t next_record_id(void);

/* The site's id in the record; 0 for NULL. Writes a line, so call it before starting one. */
uint32_t site_recorded(struct site *site);

COLD void out_of_memory(void);

#endif
