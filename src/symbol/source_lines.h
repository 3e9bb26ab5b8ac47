/* What one unit's debug information says about an address. */
#ifndef H5SAN_SYMBOL_SOURCE_LINES_H
#define H5SAN_SYMBOL_SOURCE_LINES_H

#include "model/location.h"
#include "symbol/libdw.h"

/* Sets the file, line and function, and adds the frames that the function was inlined into. */
void source_lines_find(struct location *frame, Dwarf_Die *unit, Dwarf_Addr address);

/* The function whose own code, or inlined code, is at that address. */
bool source_function(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function);

#endif
