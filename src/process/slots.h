/* Redirects the calls that modules make to other modules' functions, by rewriting the slots that
 * the loader filled in. A slot that a module also reads as the function's address is left alone, so
 * that addresses compare as they did. The caller holds h5san's lock. */
#ifndef H5SAN_PROCESS_SLOTS_H
#define H5SAN_PROCESS_SLOTS_H

#include "process/module.h"

typedef void any_function(void);

struct redirection {
    /* Whether calls that `caller` makes to that name are of interest. It must not use the loader.
     */
    bool (*wants)(const char *name, const struct module *caller);
    /* What to call in place of `target`, where the slot leads; NULL leaves it. */
    any_function *(*wrap)(const char *name, void *target);
    /* Whether the module is known to compare no addresses, so that all may change. May be NULL. */
    bool (*never_compares)(const struct module *caller);

    /* Kept by slots_redirect. */
    uint64_t loads, unloads;
    struct entry *seen;
    size_t redirected;
    size_t missed; /* wanted slots and pointers that may still lead to the function */
};

/* Looks at the modules loaded since the last time, which is quick if there are none. `loads` is
 * what modules_loaded says. Returns 0, or an errno if some slots could not be written. */
int slots_redirect(struct redirection *redirection, uint64_t loads);

#endif
