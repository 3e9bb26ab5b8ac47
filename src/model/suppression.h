/* Suppressions: `check:glob` rules that silence findings. A zeroed struct holds none. */
#ifndef H5SAN_MODEL_SUPPRESSION_H
#define H5SAN_MODEL_SUPPRESSION_H

#include "model/finding.h"

struct suppression {
    char *rule, *origin; /* origin: the file that it came from */
    unsigned line;
    check_set checks;
    char *glob;     /* with each \xNN replaced by its byte */
    char *unquoted; /* the same without its quotes; NULL if it has none */
    uint64_t hash;  /* of `rule` */
    uint64_t hits;
};

struct suppressions {
    struct suppression *items;
    size_t count;
    check_set checks;             /* that any rule is about */
    struct entry *hashes, *index; /* of the rules; see suppression_index.h for the second */
};

/* Adds the rules in `content`, which is changed. Each bad line adds one line to `problems`. */
void suppressions_parse(struct suppressions *suppressions, char *content, const char *origin,
                        struct text *problems);

/* The same for a file. False, with a line in `problems`, if it cannot be read. */
bool suppressions_load(struct suppressions *suppressions, const char *path, struct text *problems);

/* Adds one rule, unless it is already there. Returns what is wrong with it in `problem`. */
void suppressions_add(struct suppressions *suppressions, const char *rule, const char *origin,
                      unsigned line, struct text *problem);

/* The first rule that matches, or NULL. The finding's location must have been resolved. */
struct suppression *suppressions_match(const struct suppressions *suppressions,
                                       const struct finding *finding);
void suppressions_free(struct suppressions *suppressions);

/* Appends a rule that matches this finding, and as little else as stays valid between runs. */
void suppression_for(struct text *out, const struct finding *finding);

#endif
