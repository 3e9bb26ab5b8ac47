/* libdw, loaded when it is first needed. */
#ifndef H5SAN_SYMBOL_LIBDW_H
#define H5SAN_SYMBOL_LIBDW_H

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>

#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwfl_begin)                                                                                  \
    F(dwfl_end)                                                                                    \
    F(dwfl_report_elf)                                                                             \
    F(dwfl_report_end)                                                                             \
    F(dwfl_module_build_id)                                                                        \
    F(dwfl_module_addrname)                                                                        \
    F(dwfl_module_addrdie)                                                                         \
    F(dwfl_module_nextcu)                                                                          \
    F(dwfl_module_addrinfo)                                                                        \
    F(dwarf_aggregate_size)                                                                        \
    F(dwarf_peel_type)                                                                             \
    F(dwarf_decl_line)                                                                             \
    F(dwarf_getlocation_addr)                                                                      \
    F(dwarf_getlocation_attr)                                                                      \
    F(dwarf_formaddr)                                                                              \
    F(dwarf_formref_die)                                                                           \
    F(dwarf_haspc)                                                                                 \
    F(dwarf_getsrc_die)                                                                            \
    F(dwarf_getsrcfiles)                                                                           \
    F(dwarf_filesrc)                                                                               \
    F(dwarf_linesrc)                                                                               \
    F(dwarf_lineno)                                                                                \
    F(dwarf_child)                                                                                 \
    F(dwarf_siblingof)                                                                             \
    F(dwarf_tag)                                                                                   \
    F(dwarf_diename)                                                                               \
    F(dwarf_attr)                                                                                  \
    F(dwarf_attr_integrate)                                                                        \
    F(dwarf_formstring)                                                                            \
    F(dwarf_formudata)

extern struct libdw {
#define MEMBER(name) __typeof__(name) *name;
    LIBDW_FUNCTIONS(MEMBER)
#undef MEMBER
} dw;

bool libdw_load(void);

/* Whether the last attempt to load it failed. */
bool libdw_is_missing(void);

/* What to do about compiled code that has no source lines. */
const char *libdw_lines_hint(void);

#endif
