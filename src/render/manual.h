/* The checks' manuals, as text and as Markdown. */
#ifndef H5SAN_RENDER_MANUAL_H
#define H5SAN_RENDER_MANUAL_H

#include "model/catalogue.h"

/* Appends a check's manual without its comment marks: "name: summary", an empty line, the rest. */
void manual_text(struct text *out, enum check check);

/* Appends its first paragraph, after the name, as one line. */
void manual_summary(struct text *out, enum check check);

/* Appends all manuals as the Markdown of docs/checks.md. */
void manuals_markdown(struct text *out);

#endif
