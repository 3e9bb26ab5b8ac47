/* A finding as text and as JSON. */
#ifndef H5SAN_MODEL_MESSAGE_H
#define H5SAN_MODEL_MESSAGE_H

#include "base/json.h"
#include "model/finding.h"

struct message_style {
    bool color;
    unsigned width;     /* notes wrap here; 0 for never */
    const char *ranks;  /* "rank 2", or NULL */
    const char *source; /* the text of the source line, or NULL */
};

/* The message as people read it, ending in a newline. */
void finding_format(struct text *out, const struct finding *finding,
                    const struct message_style *style);

/* The members that the JSON report and the Python module share. */
void finding_json(struct json *json, const struct finding *finding);

#endif
