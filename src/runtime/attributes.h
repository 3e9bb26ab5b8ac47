/* Facts about an open attribute, fetched when a check needs them. Needs a guard. */
#ifndef H5SAN_RUNTIME_ATTRIBUTES_H
#define H5SAN_RUNTIME_ATTRIBUTES_H

#include "runtime/call.h"

struct attribute_facts {
    char name[256];
    hid_t type, space_id;
    struct space space;
};

/* Release the facts whatever the result. */
bool attribute_look_up(void *attribute, struct attribute_facts *facts);
void attribute_release(struct attribute_facts *facts);
void attribute_name(void *attribute, char *name, size_t size);

/* Appends what a call acts on: "/mesh/x", or "attribute units of /mesh/x". */
void call_subject(struct text *out, const struct call *call);

/* "attribute units of " alone, or nothing. */
void call_attribute(struct text *out, const struct call *call);

/* The path alone. Nothing for an object that is being closed, unless it had transfers. */
void call_object(struct text *out, const struct call *call);

#endif
