/* Finds the few rules that may match a finding, however many there are. A glob is filed under one
 * word that a name must hold in order to match it. */
#ifndef H5SAN_MODEL_SUPPRESSION_INDEX_H
#define H5SAN_MODEL_SUPPRESSION_INDEX_H

#include "base/table.h"
#include "model/finding.h"

/* Rules are added in the order of their numbers. */
void rule_index_add(struct entry **index, const char *glob, size_t number);

/* The lowest number for which `matches` is true, or SIZE_MAX. */
size_t rule_index_find(struct entry *index, const struct finding *finding,
                       bool (*matches)(const void *rules, size_t number, const struct finding *),
                       const void *rules);

void rule_index_free(struct entry **index);

#endif
