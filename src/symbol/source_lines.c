#include "symbol/source_lines.h"

#include "symbol/demangle.h"

#include <stdlib.h>

enum {
    DEEPEST = 64
};

/* The function that holds an address, then those inlined into it. */
struct functions {
    Dwarf_Addr address;
    size_t count;
    Dwarf_Die items[DEEPEST];
};

static bool is_code(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_lexical_block;
}

/* A lambda, or a procedure after Fortran's CONTAINS, is described inside a parent that does not
 * cover its code. Only a `thorough` search looks there. */
static bool descend(Dwarf_Die *parent, struct functions *found, bool thorough, unsigned depth)
{
    Dwarf_Die die;

    if (depth == DEEPEST || dw.dwarf_child(parent, &die) != 0)
        return false;
    do {
        int tag = dw.dwarf_tag(&die);
        if (is_code(tag) && dw.dwarf_haspc(&die, found->address) > 0) {
            if (tag != DW_TAG_lexical_block)
                found->items[found->count++] = die;
            descend(&die, found, false, depth + 1);
            return true;
        }
        if ((thorough || tag == DW_TAG_namespace || tag == DW_TAG_module) &&
            descend(&die, found, thorough, depth + 1))
            return true;
    } while (dw.dwarf_siblingof(&die, &die) == 0);
    return false;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    return dw.dwarf_formstring(dw.dwarf_attr_integrate(die, name, &(Dwarf_Attribute){0}));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Word number = 0;

    dw.dwarf_formudata(dw.dwarf_attr(die, name, &(Dwarf_Attribute){0}), &number);
    return number;
}

static void set_line(struct location *frame, Dwarf_Die *unit, const char *file, unsigned line)
{
    const char *folder = string_of(unit, DW_AT_comp_dir);
    struct text path = {0};

    if (!file)
        return;
    if (file[0] != '/' && folder && folder[0] == '/')
        text_format(&path, "%s/", folder);
    text_add(&path, string_starts(file, "./") ? file + 2 : file);
    frame->file = text_take(&path);
    frame->line = line;
}

static void set_function(struct location *frame, Dwarf_Die *unit, Dwarf_Die *function)
{
    const char *compiler = string_of(unit, DW_AT_producer);

    frame->function = string_copy(dw.dwarf_diename(function));
    frame->qualified = demangle(string_of(function, DW_AT_linkage_name));
    /* gfortran writes a `main` of its own, which calls the program. */
    frame->is_library |=
        compiler && string_starts(compiler, "GNU Fortran") &&
        string_compare(frame->function, "main") == 0 &&
        !dw.dwarf_attr_integrate(function, DW_AT_main_subprogram, &(Dwarf_Attribute){0});
}

void source_lines_find(struct location *frame, Dwarf_Die *unit, Dwarf_Addr address)
{
    struct functions found = {address};
    Dwarf_Line *line = dw.dwarf_getsrc_die(unit, address);
    Dwarf_Files *files = NULL;
    bool is_in_library = frame->is_library;
    int number;

    if (line && dw.dwarf_lineno(line, &number) == 0)
        set_line(frame, unit, dw.dwarf_linesrc(line, NULL, NULL), (unsigned)number);
    if (!descend(unit, &found, false, 0))
        descend(unit, &found, true, 0);
    dw.dwarf_getsrcfiles(unit, &files, NULL);
    while (frame && found.count) {
        Dwarf_Die *function = &found.items[--found.count];
        set_function(frame, unit, function);
        const char *caller =
            found.count ? dw.dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL)
                        : NULL;
        struct location *outer = caller ? malloc(sizeof *outer) : NULL;
        if (outer) {
            *outer = (struct location){string_copy(frame->module), .offset = frame->offset,
                                       .resolved = true, .is_library = is_in_library};
            set_line(outer, unit, caller, (unsigned)number_of(function, DW_AT_call_line));
        }
        frame->inlined_into = outer;
        frame = outer;
    }
}

bool source_function(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function)
{
    struct functions found = {address};

    if (!descend(unit, &found, false, 0))
        descend(unit, &found, true, 0);
    *function = found.items[0];
    return found.count;
}
