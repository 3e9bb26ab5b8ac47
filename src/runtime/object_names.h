/* The names of open objects, also of those that HDF5 has none for. */
#ifndef H5SAN_RUNTIME_OBJECT_NAMES_H
#define H5SAN_RUNTIME_OBJECT_NAMES_H

#include "runtime/objects.h"

#define ADDRESS_LABEL_START "(object at address "

/* The object's path; for an attribute, its owner's. Valid until the next HDF5 call. Never NULL. */
const char *handle_name(struct handle *handle);

/* Appends the absolute form of `path`, which is relative to the handle's object. */
void handle_join(struct text *out, struct handle *handle, const char *path);

/* Whether that gives a path from the root, and not one from a stand-in for a missing name. */
bool handle_has_path(struct handle *handle, const char *path);

/* Asks for the name of an object that was just opened by a path, and keeps it as its label. */
void handle_keep_name(struct handle *handle);

/* Gives an object that was created without a name its label. */
void handle_label_anonymous(struct handle *handle);
void label_next_anonymous(struct text *out, const struct file *file, H5I_type_t type);

#endif
