#include "report/timeline.h"

static void spread(double *bins, double from, double to, double bytes)
{
    from = from < 0 ? 0 : from < TIMELINE_BINS - 1e-6 ? from : TIMELINE_BINS - 1e-6;
    to = to < from + 1e-6 ? from + 1e-6 : to < TIMELINE_BINS ? to : TIMELINE_BINS;
    for (int bin = (int)from; bin < TIMELINE_BINS && bin < to; bin++)
        bins[bin] +=
            bytes * ((bin + 1 < to ? bin + 1 : to) - (bin > from ? bin : from)) / (to - from);
}

bool merge_timeline(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;
    uint64_t numbers[1 + DIRECTION_COUNT * TIMELINE_BUCKETS];
    double bin = (double)larger(report->ended - report->started, 1) / TIMELINE_BINS;
    double origin = (double)(int64_t)(field_number(fields, "origin") - report->started) / bin;

    field_numbers(fields, "bytes", numbers, LENGTH(numbers));
    double width = (double)numbers[0] / bin;
    for (size_t i = 0;
         filter_admits_rank(&report->filter, reader->process->rank) && i + 1 < LENGTH(numbers);
         i++) {
        double from = origin + width * (double)(i % TIMELINE_BUCKETS);
        if (numbers[1 + i])
            spread(report->timeline[i / TIMELINE_BUCKETS], from, from + width,
                   (double)numbers[1 + i]);
    }
    return true;
}
