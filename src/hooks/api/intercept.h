/* Puts the wrappers between the program and its libraries. */
#ifndef H5SAN_HOOKS_API_INTERCEPT_H
#define H5SAN_HOOKS_API_INTERCEPT_H

/* Does so in the modules that are new since the last time, unless the options forbid it. Needs the
 * lock. */
void intercept_attach(void);

#endif
