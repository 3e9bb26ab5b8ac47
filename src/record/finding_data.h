/* The keys of a `finding` line that hold its variant, attribute, fixes and numbers. */
#ifndef H5SAN_RECORD_FINDING_DATA_H
#define H5SAN_RECORD_FINDING_DATA_H

#include "model/finding.h"
#include "record/line.h"

void finding_data_write(struct text *line, const struct finding *finding);
void finding_data_read(struct finding *finding, const struct fields *fields);

#endif
