#include "runtime/look_around.h"

#include "base/spelling.h"
#include "hdf5/datatype.h"
#include "model/dimensions.h"

#include <strings.h>

enum {
    NAMES_READ = 2000,
    NAMES_GLANCED_AT = 32,
    NAMES_SHOWN = 8,
    NEAR_SHOWN = 3
};

bool names_may_look(const struct call *call)
{
    const struct open_file *file = call->handle ? call->handle->file : NULL;

    return file && call->handle->object && (!file->uses_mpi || file->rank_count == 1) &&
           call->site->failures < FAILURES_LOOKED_INTO && (call->site->api || !call->site->stacked);
}

static H5VL_loc_params_t location_of(const struct target *target)
{
    return (H5VL_loc_params_t){target->type, H5VL_OBJECT_BY_NAME,
                               .loc_data.loc_by_name = {target->path ? target->path : ".",
                                                        *binding.P_LST_LINK_ACCESS_ID_g}};
}

static void read_value(const struct target *target, struct link_facts *facts)
{
    H5VL_loc_params_t location = location_of(target);
    H5VL_link_get_args_t get = {H5VL_LINK_GET_VAL,
                                .args.get_val = {sizeof facts->value - 2, facts->value}};

    if (ask_native()->link_cls.get(target->object, &location, &get, DEFAULT_TRANSFER, NULL) < 0)
        return;
    facts->file = facts->kind == H5L_TYPE_EXTERNAL ? facts->value + 1 : NULL;
    facts->target = facts->file ? facts->file + strlen(facts->file) + 1 : facts->value;
}

void link_look_up(const struct target *target, bool may_leave, struct link_facts *facts)
{
    H5VL_loc_params_t location = location_of(target);
    H5L_info2_t link = {0};
    bool exists = true;
    H5VL_link_specific_args_t ask = {H5VL_LINK_EXISTS, .args.exists = {&exists}};
    H5VL_link_get_args_t get_link = {H5VL_LINK_GET_INFO, .args.get_info = {&link}};
    H5VL_object_get_args_t get_object = {H5VL_OBJECT_GET_INFO,
                                         .args.get_info = {H5O_INFO_BASIC, &facts->object}};

    *facts =
        (struct link_facts){LINK_UNKNOWN, H5L_TYPE_HARD, {.type = H5O_TYPE_UNKNOWN}, .target = "?"};
    if (ask_native()->link_cls.get(target->object, &location, &get_link, DEFAULT_TRANSFER, NULL) >=
        0)
        facts->kind = link.type;
    else if (ask_native()->link_cls.specific(target->object, &location, &ask, DEFAULT_TRANSFER,
                                             NULL) >= 0 &&
             !exists)
        facts->state = LINK_ABSENT;
    if (facts->kind == H5L_TYPE_SOFT || facts->kind == H5L_TYPE_EXTERNAL)
        read_value(target, facts);
    if (facts->kind > H5L_TYPE_SOFT && !(may_leave && facts->kind == H5L_TYPE_EXTERNAL))
        return;
    if (ask_native()->object_cls.get(target->object, &location, &get_object, DEFAULT_TRANSFER,
                                     NULL) >= 0)
        facts->state = LINK_LEADS_SOMEWHERE;
    else if (facts->kind != H5L_TYPE_HARD)
        facts->state = LINK_DANGLING;
}

bool listing_add(struct listing *listing, const char *name)
{
    if (listing->count++ < NAMES_SHOWN) {
        text_separate(&listing->some, ", ");
        text_add(&listing->some, name);
    }
    bool same_but_case = strcasecmp(name, listing->wanted) == 0;
    if (same_but_case ||
        (listing->near_count < NEAR_SHOWN && spelling_is_near(listing->wanted, name))) {
        listing->near_count++;
        text_separate(&listing->near, " or ");
        text_format(&listing->near, "%s%s", name,
                    same_but_case ? " (which differs only in case)" : "");
    }
    listing->is_cut = listing->count >= (listing->is_glance ? NAMES_GLANCED_AT : NAMES_READ);
    return !listing->is_cut;
}

static herr_t add_link(hid_t group, const char *name, const H5L_info2_t *info, void *listing)
{
    (void)group, (void)info;
    return !listing_add(listing, name);
}

static herr_t add_attribute(hid_t object, const char *name, const H5A_info_t *info, void *listing)
{
    (void)object, (void)info;
    return !listing_add(listing, name);
}

void names_list(const struct target *target, bool attributes, struct listing *listing)
{
    H5VL_loc_params_t location = location_of(target);
    H5VL_link_specific_args_t links = {
        H5VL_LINK_ITER,
        .args.iterate = {false, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_link, listing}};
    H5VL_attr_specific_args_t attrs = {
        H5VL_ATTR_ITER,
        .args.iterate = {H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attribute, listing}};

    /* A listing opens the object, and closing that can take down a mount whose parent is closed. */
    if ((listing->is_skipped = has_mounted))
        return;
    listing->is_unreadable =
        (attributes ? ask_native()->attr_cls.specific(target->object, &location, &attrs,
                                                      DEFAULT_TRANSFER, NULL)
                    : ask_native()->link_cls.specific(target->object, &location, &links,
                                                      DEFAULT_TRANSFER, NULL)) < 0;
}

void listing_free(struct listing *listing)
{
    text_free(&listing->some);
    text_free(&listing->near);
}

void listing_note(struct finding *finding, const struct listing *listing, const char *owner,
                  const char *items)
{
    if (listing->is_skipped)
        return;
    if (listing->is_unreadable)
        finding_note(finding, "the %s of %s cannot all be read, so the file may be damaged", items,
                     owner);
    else if (!listing->count)
        finding_note(finding, "%s has no %s at all", owner, items);
    else if (listing->count <= NAMES_SHOWN)
        finding_note(finding, "the %s of %s are: %s", items, owner, text_string(&listing->some));
    else
        finding_note(finding, "%s has %s%u %s, among them %s", owner,
                     listing->is_cut ? "at least " : "", listing->count, items,
                     text_string(&listing->some));
    if (listing->near_count)
        finding_fix(finding, FIX_DID_YOU_MEAN, text_string(&listing->near));
}

static void describe_dataset(struct text *out, const struct target *target, const H5O_info2_t *info,
                             const struct location *place)
{
    struct identity found = identity_in(info), start;
    struct space extent;
    hid_t type, space;

    text_add(out, "a dataset");
    if (object_identify(target->object, target->type, &start) && start.file == found.file &&
        header_describe(target->object, target->type, found.address, &type, &space) &&
        space_read(&extent, space_of_id(space))) {
        text_add(out, " of ");
        datatype_describe(out, type);
        text_format(out, ", shape %s",
                    extent.ndims ? shape_at(place, extent.ndims, extent.dimensions).text
                                 : space_shape(&extent).text);
    }
}

void name_describe(struct text *out, const struct target *target, const struct location *place)
{
    struct link_facts link;

    link_look_up(target, false, &link);
    const char *dangling = link.state == LINK_DANGLING ? "dangling " : "";
    if (link.kind == H5L_TYPE_SOFT)
        text_format(out, "a %ssoft link to %s", dangling, link.target);
    else if (link.file)
        text_format(out, "an external link to %s in %s", link.target, link.file);
    else if (link.object.type == H5O_TYPE_DATASET)
        describe_dataset(out, target, &link.object, place);
    else if (link.state == LINK_LEADS_SOMEWHERE)
        text_add(out, link.object.type == H5O_TYPE_GROUP ? "a group" : "a committed datatype");
}
