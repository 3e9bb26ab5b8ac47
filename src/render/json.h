/* The JSON report, and the pieces of it that other formats embed. */
#ifndef H5SAN_RENDER_JSON_H
#define H5SAN_RENDER_JSON_H

#include "base/json.h"
#include "render/view.h"

/* The members of a finding and of a ledger row, without their ranks. */
void json_finding(struct json *json, const struct finding *finding);
void json_row(struct json *json, const struct report_row *row);

/* The member "location". */
void json_place(struct json *json, const struct location *place);

/* The member "stack": all frames of a place, which may be NULL. */
void json_stack(struct json *json, const struct location *place);

/* The member "ranks" as people read it, "ranks 0-62, 70", or null without MPI. */
void json_ranks_in_words(struct json *json, const struct ranks *ranks);

/* Writes what `value` holds, null if that is nothing, and frees it. */
void json_take(struct json *json, const char *key, struct text *value);

void render_json(const struct report *report, const struct view *view);

#endif
