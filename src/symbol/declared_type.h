/* A variable's type, from debug information. */
#ifndef H5SAN_SYMBOL_DECLARED_TYPE_H
#define H5SAN_SYMBOL_DECLARED_TYPE_H

#include "base/text.h"
#include "symbol/libdw.h"

enum part_kind {
    PART_ANYTHING, /* bytes, a union, or what is not understood */
    PART_CHARACTER,
    PART_INTEGER,
    PART_FLOAT,
    PART_POINTER,
    PART_PADDING
};

/* The innermost thing at some offset of a type. */
struct part {
    enum part_kind kind;
    uint64_t size, inside; /* the latter: how far into it the offset is */
    uint64_t room;         /* from the offset to the end of the row that it is in, or 0 */
    const char *member;    /* the innermost one that holds it, or NULL */
    Dwarf_Die type, target;
    bool has_target;    /* the pointer is not to void */
    bool is_descriptor; /* the pointer is that of a Fortran allocatable or pointer array */
};

bool declared_type_of(Dwarf_Die *die, Dwarf_Die *type);

/* 0 if it is not known. */
uint64_t declared_size(Dwarf_Die *type);

/* An offset past the end counts on through further objects of the type. */
struct part declared_part(Dwarf_Die *type, uint64_t offset);

/* The type without its array bounds. */
Dwarf_Die declared_element(Dwarf_Die *type);

/* Appends "double", "struct particle" or "float *"; for an array, its elements' name. */
void declared_name(struct text *out, Dwarf_Die *type);

#endif
