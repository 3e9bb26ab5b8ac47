/* The names of C++ functions. */
#ifndef H5SAN_SYMBOL_DEMANGLE_H
#define H5SAN_SYMBOL_DEMANGLE_H

/* "mesh::Writer::save", without template arguments, parameters or result. The caller frees it.
 * NULL if the symbol is NULL or not C++'s. */
char *demangle(const char *symbol);

#endif
