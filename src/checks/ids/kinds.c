#include "checks/ids/kinds.h"

#include "base/table.h"

#include <fnmatch.h>

struct kind_words kind_words(H5I_type_t kind)
{
    static const struct kind_words words[H5I_NTYPES] = {
        [H5I_FILE] = {"a", "file", "H5Fclose"},
        [H5I_GROUP] = {"a", "group", "H5Gclose"},
        [H5I_DATATYPE] = {"a", "datatype", "H5Tclose"},
        [H5I_DATASPACE] = {"a", "dataspace", "H5Sclose"},
        [H5I_DATASET] = {"a", "dataset", "H5Dclose"},
        [H5I_MAP] = {"a", "map", "H5Mclose"},
        [H5I_ATTR] = {"an", "attribute", "H5Aclose"},
        [H5I_VFL] = {"a", "file driver", "H5FDunregister"},
        [H5I_VOL] = {"a", "connector", "H5VLclose"},
        [H5I_GENPROP_CLS] = {"a", "property list class", "H5Pclose_class"},
        [H5I_GENPROP_LST] = {"a", "property list", "H5Pclose"},
        [H5I_ERROR_CLASS] = {"an", "error class", "H5Eunregister_class"},
        [H5I_ERROR_MSG] = {"an", "error message", "H5Eclose_msg"},
        [H5I_ERROR_STACK] = {"an", "error stack", "H5Eclose_stack"},
        [H5I_SPACE_SEL_ITER] = {"a", "selection iterator", "H5Ssel_iter_close"},
        [H5I_EVENTSET] = {"an", "event set", "H5ESclose"}};

    return kind > 0 && kind < H5I_NTYPES
               ? words[kind]
               : (struct kind_words){"an", "object of the program's own kind", "H5Idec_ref"};
}

/* Patterns for a function and its parameter. The first row that fits counts. */
struct rule {
    const char *function, *parameter;
    unsigned kinds;
};

static const struct rule taken[] = {{"*", "es_id", KIND(EVENTSET)},
                                    {"H5Oclose*", "*", OBJECT_KINDS},
                                    {"H5Pclose", "*", KIND(GENPROP_LST)},
                                    {"H5Pclose_class", "*", KIND(GENPROP_CLS)},
                                    {"H5Pcreate*", "*", KIND(GENPROP_CLS)},
                                    {"H5Tcopy", "*", KIND(DATATYPE) | KIND(DATASET)},
                                    {"H5I*", "*", 0},
                                    {"*", "*iter_id", KIND(SPACE_SEL_ITER)},
                                    {"*", "*space*", KIND(DATASPACE)},
                                    {"*", "*type*", KIND(DATATYPE)},
                                    {"*", "*pl_id", LIST_KINDS},
                                    {"*", "*pl", LIST_KINDS},
                                    {"*", "*plist*", LIST_KINDS},
                                    {"*", "dset*", KIND(DATASET)},
                                    {"*", "attr_id", KIND(ATTR)},
                                    {"H5Gclose*", "*", KIND(GROUP)},
                                    {"H5F*", "file_id", KIND(FILE)},
                                    {"*", "*loc*", LOCATION_KINDS},
                                    {"*", "obj*_id", LOCATION_KINDS},
                                    {"H5S*", "*", KIND(DATASPACE)},
                                    {"H5T*", "*", KIND(DATATYPE)},
                                    {"*", "*", 0}};

static const struct rule returned[] = {{"H5Ssel_iter*", "*", KIND(SPACE_SEL_ITER)},
                                       {"*space*", "*", KIND(DATASPACE)},
                                       {"*_region*", "*", KIND(DATASPACE)},
                                       {"H5S*", "*", KIND(DATASPACE)},
                                       {"*_plist", "*", LIST_KINDS},
                                       {"H5P*", "*", LIST_KINDS},
                                       {"*get_type", "*", KIND(DATATYPE)},
                                       {"H5T*", "*", KIND(DATATYPE)},
                                       {"H5F*", "*", KIND(FILE)},
                                       {"H5Iget_file_id", "*", KIND(FILE)},
                                       {"H5G*", "*", KIND(GROUP)},
                                       {"H5D*", "*", KIND(DATASET)},
                                       {"H5A*", "*", KIND(ATTR)},
                                       {"H5Ropen_attr*", "*", KIND(ATTR)},
                                       {"H5[OR]*", "*", OBJECT_KINDS},
                                       {"H5ES*", "*", KIND(EVENTSET)},
                                       {"*", "*", 0}};

static unsigned look_up(const struct rule *rule, const char *function, const char *parameter)
{
    while (fnmatch(rule->function, function, 0) || fnmatch(rule->parameter, parameter, 0))
        rule++;
    return rule->kinds;
}

unsigned kinds_taken(const char *function, const char *parameter)
{
    return look_up(taken, function, parameter);
}

unsigned kinds_returned(const char *function)
{
    return look_up(returned, function, "");
}

bool takes_zero(const char *function, unsigned kinds)
{
    if (kinds == KIND(DATASPACE))
        return !string_starts(function, "H5S") && !strstr(function, "create");
    if (kinds == LIST_KINDS)
        return true;
    if (kinds == KIND(EVENTSET))
        return !string_starts(function, "H5ES");
    /* H5L_SAME_LOC */
    if (kinds == LOCATION_KINDS)
        return strstr("H5Lcopy H5Lmove H5Lcreate_hard H5Glink2 H5Gmove2", function);
    return !kinds && !string_starts(function, "H5I");
}

const char *kinds_phrase(unsigned set)
{
    static const struct {
        unsigned set;
        const char *phrase;
    } phrases[] = {{KIND(FILE), "a file"},
                   {KIND(GROUP), "a group"},
                   {KIND(DATASET), "a dataset"},
                   {KIND(ATTR), "an attribute"},
                   {KIND(DATASPACE), "a dataspace"},
                   {KIND(DATATYPE) | KIND(DATASET), "a datatype"},
                   {KIND(GENPROP_CLS), "a property list class"},
                   {LIST_KINDS, "a property list"},
                   {KIND(SPACE_SEL_ITER), "a selection iterator"},
                   {KIND(EVENTSET), "an event set"},
                   {OBJECT_KINDS, "a group, dataset or committed datatype"},
                   {LOCATION_KINDS, "a file or an object in one"}};

    for (size_t i = 0; set && i < LENGTH(phrases); i++)
        if (!(set & ~phrases[i].set))
            return phrases[i].phrase;
    return NULL;
}
