/* Turns a module and offset into file, line and function, through libdw.
 *
 * libdw is loaded at the first call. Only local files are read: the module, and its separate debug
 * file under /usr/lib/debug or beside it. Not thread-safe. */
#ifndef H5SAN_SYMBOL_SYMBOL_H
#define H5SAN_SYMBOL_SYMBOL_H

#include "model/location.h"
#include "symbol/libdw.h"

/* Fills in what the module knows of a frame, unless it is no longer the build that `location`
 * names. `libraries` is that option's value. The module stays open for the next call. */
void symbol_resolve(struct location *location, const char *libraries);

/* The open module; NULL if it is gone or is another build. */
Dwfl_Module *symbol_module(const char *path, const char *build);

/* The debug information of a frame's function, and the address of the call in its terms. */
bool symbol_function(const struct location *frame, Dwarf_Die *function, Dwarf_Addr *address);

/* Closes the modules. */
void symbol_release(void);

/* Resolves the user's frames of a place (may be NULL), inside their process: it leaves no
 * descriptor open, and works when the process has none to spare. */
void symbol_resolve_once(struct location *place);

/* Appends what names a build: the build id if there is one, else the file's size and time. */
void symbol_build(struct text *out, const char *module, const unsigned char *id, size_t id_length);

#endif
