/* id-leak: dataspace, datatype or property-list ids pile up.
 *
 * Each holds memory until HDF5 shuts down, and many make HDF5 slower. They are counted at shutdown:
 * 100 or more of one kind are reported, or 1,000 in Python. The lines that made them are named,
 * the largest first; with intercept=0, only those of queries such as H5Dget_space.
 *
 * Wrong:
 *     H5Dwrite(x, H5T_NATIVE_INT, memory, H5Dget_space(x), H5P_DEFAULT, values);
 * Right:
 *     hid_t space = H5Dget_space(x);
 *     H5Dwrite(x, H5T_NATIVE_INT, memory, space, H5P_DEFAULT, values);
 *     H5Sclose(space);
 */
#include "runtime/call_findings.h"

#include "checks/ids/id_history.h"
#include "process/python.h"
#include "runtime/session.h"

enum {
    SOURCES_SHOWN = 8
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

/* HDF5's own list of the open ids of one kind, by the sites that made them. */
struct census {
    struct entry *sources;
    size_t count, traced;
};

static herr_t count_id(hid_t id, void *data)
{
    struct census *census = data;
    const struct id_story *story = history_find_current(id);
    struct source *source =
        story && story->made ? table_get(&census->sources, (uintptr_t)story->made, sizeof *source)
                             : NULL;

    census->count++;
    if (source) {
        source->site = story->made;
        source->count++;
        census->traced++;
    }
    return 0;
}

static int largest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(((const struct source *)b)->count, ((const struct source *)a)->count);
}

static void note_sources(struct finding *finding, struct census *census)
{
    size_t shown = 0, left = census->traced;

    table_sort(&census->sources, largest_first);
    for (const struct source *source = (void *)census->sources; source && shown < SOURCES_SHOWN;
         source = table_next(source)) {
        struct text before = {0};
        text_format(&before, "%zu came from %s at", source->count,
                    source->site->api
                        ? call_name_at(site_location(source->site), source->site->api).text
                        : "a query");
        note_site(finding, text_string(&before), source->site);
        if (!shown++ && 4 * source->count >= census->count)
            finding_locate(finding, site_location(source->site));
        left -= source->count;
        text_free(&before);
    }
    if (left)
        finding_note(finding, "%zu came from %zu more place%s", left,
                     table_count(census->sources) - shown,
                     plural(table_count(census->sources) - shown));
}

static void note_untraced(struct finding *finding, const struct kind *kind, size_t count)
{
    struct language language = language_of(finding ? finding->location : NULL);
    struct text examples = {0};

    if (!is_intercepting && !speaks(language, IN_HIGH_LEVEL)) {
        text_add(&examples, ", such as ");
        language_spell(&examples, language, kind->makers, strlen(kind->makers));
    }
    finding_note(finding, "%zu came from calls that %s%s", count,
                 is_intercepting ? "h5san did not trace" : "no connector sees",
                 text_string(&examples));
    text_free(&examples);
}

static void report(struct findings *out, const struct kind *kind, struct census *census)
{
    struct finding *finding =
        finding_add(out, CHECK_ID_LEAK, kind->closer,
                    "%zu %s ids were still open when HDF5 shut down", census->count, kind->name);

    note_sources(finding, census);
    if (census->traced < census->count)
        note_untraced(finding, kind, census->count - census->traced);
    finding_fix(finding, FIX_CLOSE_IDS, kind->closer);
    finding_number(finding, "ids", census->count);
}

static void check_id_leaks(struct findings *out)
{
    for (const struct kind *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
        struct census census = {0};
        h5()->Iiterate(kind->type, count_id, &census);
        if (census.count >= (python_is_present() ? 1000 : 100))
            report(out, kind, &census);
        table_free(&census.sources, NULL);
    }
}

static void at_shutdown(struct findings *out)
{
    /* A forked child cannot tell its own ids from its parent's. */
    if (check_is_on(CHECK_ID_LEAK) && !first_generation)
        check_id_leaks(out);
}

const struct checker id_leak_checker = {.shutdown = at_shutdown};
