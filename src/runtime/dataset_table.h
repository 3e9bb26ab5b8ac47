/* Keeps the entries of runtime/datasets.h. All but the latest few of those without a handle are
 * packed into a fifth of their size, and unpacked at another address when they are next wanted.
 * So a pointer to one lasts only while a handle points there too, unless it counts in `holds`. */
#ifndef H5SAN_RUNTIME_DATASET_TABLE_H
#define H5SAN_RUNTIME_DATASET_TABLE_H

#include "runtime/objects.h"

/* NULL if there is none. `file` and `name` are those that the key was made from. */
struct dataset *dataset_table_find(uint64_t key, struct file *file, const char *name);

/* NULL if memory ran out. */
struct dataset *dataset_table_add(uint64_t key, struct file *file, const char *name);

/* An entry that had the key loses it. */
void dataset_table_rekey(struct dataset *dataset, uint64_t key);

#endif
