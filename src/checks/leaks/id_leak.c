/* id-leak: dataspace, datatype or property-list ids pile up.
 *
 * Each holds memory until HDF5 shuts down, and many make HDF5 slower. They are counted at shutdown:
 * 100 or more of one kind are reported, or 1,000 in Python. Ids from a query such as H5Dget_space
 * are traced to their line; HDF5 makes the others without telling a connector.
 *
 * Wrong:
 *     H5Dwrite(x, H5T_NATIVE_INT, memory, H5Dget_space(x), H5P_DEFAULT, values);
 * Right:
 *     hid_t space = H5Dget_space(x);
 *     H5Dwrite(x, H5T_NATIVE_INT, memory, space, H5P_DEFAULT, values);
 *     H5Sclose(space);
 */
#include "runtime/call_findings.h"

#include "process/python.h"

enum {
    SOURCES_SHOWN = 4
};

static const struct kind {
    H5I_type_t type;
    const char *name, *makers, *closer;
} kinds[] = {
    {H5I_DATASPACE, "dataspace", "H5Screate_simple or H5Scopy", "H5Sclose"},
    {H5I_DATATYPE, "datatype", "H5Tcopy, H5Tcreate or H5Tget_native_type", "H5Tclose"},
    {H5I_GENPROP_LST, "property list", "H5Pcreate or H5Pcopy", "H5Pclose"},
};

struct source {
    struct entry entry;
    struct site *site;
    size_t count;
};

/* The ids that queries such as H5Dget_space handed out. */
static struct issued_id {
    hid_t id;
    H5I_type_t type;
    struct site *site;
} * issued;
static size_t issued_count, prune_at;

/* Their closes bypass the connector, but an id's number is never used again. */
static void drop_closed_ids(void)
{
    size_t kept = 0;

    for (size_t i = 0; i < issued_count; i++)
        if (id_is(issued[i].id, issued[i].type))
            issued[kept++] = issued[i];
    issued_count = kept;
}

COLD static bool make_room(void)
{
    drop_closed_ids();
    size_t room = 2 * issued_count + 64;
    struct issued_id *list = allocation_noted(realloc(issued, room * sizeof *issued));
    if (list) {
        issued = list;
        prune_at = room;
    }
    return list;
}

static void note_id(hid_t id, H5I_type_t type, struct site *site)
{
    if (issued_count < prune_at || make_room())
        issued[issued_count++] = (struct issued_id){id, type, site};
}

static herr_t count_id(hid_t id, void *count)
{
    (void)id;
    ++*(size_t *)count;
    return 0;
}

static int largest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(((const struct source *)b)->count, ((const struct source *)a)->count);
}

/* Returns how many ids the notes account for. */
static size_t note_sources(struct finding *finding, H5I_type_t type, size_t total)
{
    struct entry *sources = NULL;
    size_t traced = 0, shown = 0;

    drop_closed_ids();
    for (size_t i = 0; i < issued_count; i++) {
        struct source *source = issued[i].type == type
                                    ? table_get(&sources, (uintptr_t)issued[i].site, sizeof *source)
                                    : NULL;
        if (source) {
            source->site = issued[i].site;
            source->count++;
            traced++;
        }
    }
    table_sort(&sources, largest_first);
    for (const struct source *source = (void *)sources; source && shown < SOURCES_SHOWN;
         source = table_next(source)) {
        struct text before = {0};
        text_format(&before, "%zu came from %s at", source->count,
                    source->site->api
                        ? call_name_at(site_location(source->site), source->site->api).text
                        : "a query");
        note_site(finding, text_string(&before), source->site);
        if (!shown++ && 4 * source->count >= total)
            finding_locate(finding, site_location(source->site));
        text_free(&before);
    }
    table_free(&sources, NULL);
    return traced;
}

static void note_untraced(struct finding *finding, const struct kind *kind, size_t count)
{
    struct language language = language_of(finding ? finding->location : NULL);
    struct text examples = {0};

    if (!speaks(language, IN_HIGH_LEVEL)) {
        text_add(&examples, ", such as ");
        language_spell(&examples, language, kind->makers, strlen(kind->makers));
    }
    finding_note(finding, "%zu came from calls that no connector sees%s", count,
                 text_string(&examples));
    text_free(&examples);
}

static void check_id_leaks(struct findings *out)
{
    for (const struct kind *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
        size_t count = 0;
        h5()->Iiterate(kind->type, count_id, &count);
        if (count < (python_is_present() ? 1000 : 100))
            continue;
        struct finding *finding =
            finding_add(out, CHECK_ID_LEAK, kind->closer,
                        "%zu %s ids were still open when HDF5 shut down", count, kind->name);
        size_t traced = note_sources(finding, kind->type, count);
        if (traced < count)
            note_untraced(finding, kind, count - traced);
        finding_fix(finding, FIX_CLOSE_IDS, kind->closer);
        finding_number(finding, "ids", count);
    }
}

static void at_shutdown(struct findings *out)
{
    /* A forked child cannot tell its own ids from its parent's. */
    if (check_is_on(CHECK_ID_LEAK) && !first_generation)
        check_id_leaks(out);
    issued_count = 0;
}

const struct checker id_leak_checker = {.issued = note_id, .shutdown = at_shutdown};
