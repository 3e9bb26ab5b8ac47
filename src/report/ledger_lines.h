/* Merges the lines of a record that describe datasets and count their transfers. */
#ifndef H5SAN_REPORT_LEDGER_LINES_H
#define H5SAN_REPORT_LEDGER_LINES_H

#include "report/reader.h"

bool merge_dataset(struct reader *reader, const struct fields *fields);
bool merge_next(struct reader *reader, const struct fields *fields);
bool merge_io(struct reader *reader, const struct fields *fields);
bool merge_once(struct reader *reader, const struct fields *fields);

#endif
