#include "runtime/timeline.h"

#include "base/clock.h"

enum {
    FIRST_WIDTH = 17 /* as a power of two nanoseconds */
};

static struct {
    uint64_t origin, bytes[DIRECTION_COUNT][TIMELINE_BUCKETS];
    unsigned width;
    uint32_t generation;
    position recorded;
} timeline;

COLD static void begin(uint64_t origin)
{
    struct text *line = record_line("timeline");

    memset(timeline.bytes, 0, sizeof timeline.bytes);
    timeline.origin = origin;
    timeline.width = FIRST_WIDTH;
    line_number(line, "origin", clock_wall() - (clock_steady() - origin));
    timeline.recorded =
        record_commit(line_counters(line, "bytes", NULL, 1 + DIRECTION_COUNT * TIMELINE_BUCKETS));
    record_count(timeline.recorded, 0, UINT64_C(1) << timeline.width);
}

static void set(size_t direction, size_t bucket, uint64_t bytes)
{
    record_count(timeline.recorded, 1 + direction * TIMELINE_BUCKETS + bucket,
                 timeline.bytes[direction][bucket] = bytes);
}

COLD static void widen(void)
{
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++) {
        const uint64_t *bytes = timeline.bytes[direction];
        for (size_t i = 0; i < TIMELINE_BUCKETS; i++)
            set(direction, i, i < TIMELINE_BUCKETS / 2 ? bytes[2 * i] + bytes[2 * i + 1] : 0);
    }
    record_count(timeline.recorded, 0, UINT64_C(1) << ++timeline.width);
}

void timeline_add(const struct transfer *transfer)
{
    const struct call *call = transfer->call;
    enum direction direction = transfer->direction;
    if (timeline.generation != record_generation && needs_recording(&timeline.generation))
        begin(call->started);
    if (!record_is_open() || call->failed)
        return;
    uint64_t start = call->started > timeline.origin ? call->started - timeline.origin : 0,
             left = transfer->bytes;
    size_t last;
    while (RARELY((last = (start + transfer->nanoseconds) >> timeline.width) >= TIMELINE_BUCKETS))
        widen();
    /* A long transfer is spread evenly over the buckets that it spans. */
    for (size_t bucket = start >> timeline.width; RARELY(bucket < last); bucket++) {
        uint64_t share = left / (last - bucket + 1);
        set(direction, bucket, timeline.bytes[direction][bucket] + share);
        left -= share;
    }
    set(direction, last, timeline.bytes[direction][last] + left);
}
