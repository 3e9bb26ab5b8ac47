/* Groups a report's findings into problems: one for each thing that the user has to change. */
#ifndef H5SAN_REPORT_PROBLEMS_H
#define H5SAN_REPORT_PROBLEMS_H

#include "report/report.h"

/* Fills `report->problems` from `report->sorted_findings`. */
void problems_gather(struct report *report);

/* The finding that speaks for the problem: the first of its worst. */
static inline const struct finding *problem_finding(const struct problem *problem)
{
    return problem->items[0]->finding;
}

/* Appends "/ids_* (30 datasets) in out.h5", or nothing if there is one subject or none. */
void problem_subjects(struct text *out, const struct problem *problem);

#endif
