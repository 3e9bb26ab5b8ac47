/* What a call acts on, in words, and the facts about an open attribute that this takes. */
#ifndef H5SAN_RUNTIME_CALL_NAMES_H
#define H5SAN_RUNTIME_CALL_NAMES_H

#include "runtime/call.h"

enum {
    LONGEST_ATTRIBUTE = 256 /* a longer name is cut */
};

struct attribute_facts {
    char name[LONGEST_ATTRIBUTE];
    hid_t type; /* lasts until h5san's lock is released */
    struct space space;
};

bool attribute_look_up(void *attribute, struct attribute_facts *facts);
void attribute_name(void *attribute, char *name, size_t size);

/* Appends what a call acts on: "/mesh/x", or "attribute units of /mesh/x". */
void call_subject(struct text *out, const struct call *call);

/* "attribute units of " alone. */
void attribute_format(struct text *out, const char *name);

/* The path alone. Nothing for an object that is being closed, unless it had transfers. */
void call_object(struct text *out, const struct call *call);

/* The attribute that a call acts on, or NULL. The result may point into `name`. */
const char *call_attribute_name(const struct call *call, char name[LONGEST_ATTRIBUTE]);

#endif
