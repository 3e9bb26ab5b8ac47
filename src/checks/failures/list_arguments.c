/* Names the argument at fault in a failed call that takes a property list. */
#include "checks/failures/blame.h"

#include <stdio.h>

/* Each class by HDF5's name, with the parameter that takes one and the properties that it has. */
static const struct list_class {
    const char *name, *constant, *parameter, *properties;
} classes[] = {
    {"dataset create", "H5P_DATASET_CREATE", "dcpl",
     " chunk chunk_opts layout fill_value fill_time alloc_time external external_count virtual"
     " virtual_count shuffle szip nbit scaleoffset "},
    {"object create", "H5P_DATASET_CREATE", "ocpl", " deflate filter fletcher32 nfilters "},
    {"dataset access", "H5P_DATASET_ACCESS", "dapl",
     " chunk_cache virtual_view virtual_prefix efile_prefix append_flush "},
    {"data transfer", "H5P_DATASET_XFER", "dxpl",
     " dxpl_mpio buffer data_transform edc_check type_conv_cb hyper_vector_size selection_io"
     " mpio_actual_io_mode mpio_no_collective_cause vlen_mem_manager "},
    {"file access", "H5P_FILE_ACCESS", "fapl",
     " fapl_mpio fapl_core fapl_sec2 fapl_stdio fapl_family alignment cache libver_bounds"
     " fclose_degree sieve_buf_size meta_block_size coll_metadata_write page_buffer_size"
     " file_locking file_image mdc_config "},
    {"file create", "H5P_FILE_CREATE", "fcpl",
     " userblock sizes sym_k istore_k file_space_strategy file_space_page_size "},
    {"group create", "H5P_GROUP_CREATE", "gcpl",
     " link_creation_order link_phase_change est_link_info "},
    {"link create", "H5P_LINK_CREATE", "lcpl", " create_intermediate_group "},
    {"link access", "H5P_LINK_ACCESS", "lapl", " nlinks elink_prefix elink_fapl "},
    {"group access", "H5P_GROUP_ACCESS", "gapl", ""},
    {"attribute create", "H5P_ATTRIBUTE_CREATE", "acpl", ""},
    {"attribute access", "H5P_ATTRIBUTE_ACCESS", "aapl", ""},
    {"datatype create", "H5P_DATATYPE_CREATE", "tcpl", ""},
    {"object copy", "H5P_OBJECT_COPY", "ocpypl", " copy_object "}};

static const struct list_class *class_needed(const char *function, size_t index,
                                             const char *parameter)
{
    bool is_accessor = string_starts(function, "H5Pset_") || string_starts(function, "H5Pget_");
    char property[64];

    snprintf(property, sizeof property, " %s ", is_accessor ? function + strlen("H5Pset_") : "");
    for (size_t i = 0; i < LENGTH(classes); i++)
        if (is_accessor && !index ? strstr(classes[i].properties, property) != NULL
                                  : string_starts(parameter, classes[i].parameter))
            return &classes[i];
    return NULL;
}

static bool descends_from(hid_t list_class, const char *name)
{
    for (; list_class >= 0; list_class = guard_lend(h5()->Pget_class_parent(list_class)))
        if (strcmp(class_words(list_class).text, name) == 0)
            return true;
        else if (strcmp(class_words(list_class).text, "root") == 0)
            break;
    return false;
}

static bool blame_class(const struct call *call, struct findings *out)
{
    const char *function = functions[call->called->function].name;
    struct argument argument;

    for (size_t i = 0; public_argument(call->called, i, &argument); i++) {
        const struct list_class *needed =
            argument.kind == ARGUMENT_ID ? class_needed(function, i, argument.name) : NULL;
        if (!needed || h5()->Iget_type(argument.value) != H5I_GENPROP_LST)
            continue;
        hid_t given = guard_lend(h5()->Pget_class(argument.value));
        if (descends_from(given, needed->name))
            continue;
        struct finding *finding =
            argument_fault(out, "wrong-list-class", call,
                           "%s is a list of class \"%s\", but must be of class \"%s\"",
                           argument.name, class_words(given).text, needed->name);
        finding_fix(finding, FIX_PASS_LIST_OF_CLASS,
                    call_name_at(call_place(call), needed->constant).text);
        finding_shares(finding, hash_mix(hash_string(0, needed->name), (uint64_t)argument.value));
        return true;
    }
    return false;
}

static void explain_chunk(const struct call *call, struct findings *out)
{
    unsigned ndims = (unsigned)argument_value(call, 1);
    const extent_t *sides = argument_pointer(call, 2);

    if (blame_ndims(out, call, argument_value(call, 1), 1) ||
        blame_zero(out, call, "chunk", ndims, sides) || shape_elements(ndims, sides) <= UINT32_MAX)
        return;
    struct finding *finding =
        argument_fault(out, "chunk-too-large", call, "the chunk (%s) has 2^32 elements or more",
                       shape_at(call_place(call), ndims, sides).text);
    note_dimension_order(finding, call_place(call));
    finding_fix(finding, FIX_SMALLER_CHUNKS);
}

static void explain_layout(const struct call *call, hid_t list, H5D_layout_t needed,
                           struct findings *out)
{
    static const char *const names[] = {"compact", "contiguous", "chunked", "virtual"};
    H5D_layout_t layout = h5()->Pget_layout(list);

    if (layout < 0 || layout > H5D_VIRTUAL || layout == needed)
        return;
    struct finding *finding = argument_fault(
        out, "wrong-layout", call, "the list's layout is %s, not %s", names[layout], names[needed]);
    finding_fix(finding, FIX_ASK_LAYOUT);
    spoiled_follow(finding, list);
}

static void explain_value(const struct call *call, hid_t list, struct findings *out)
{
    int64_t value = argument_value(call, 1);

    switch (call->called->function) {
    case CALLED_H5Pset_chunk:
        explain_chunk(call, out);
        spoil(out, list);
        break;
    case CALLED_H5Pget_chunk:
    case CALLED_H5Pget_chunk_opts:
    case CALLED_H5Pset_chunk_opts:
        explain_layout(call, list, H5D_CHUNKED, out);
        break;
    case CALLED_H5Pget_virtual_count:
    case CALLED_H5Pget_virtual_dsetname:
    case CALLED_H5Pget_virtual_filename:
    case CALLED_H5Pget_virtual_srcspace:
    case CALLED_H5Pget_virtual_vspace:
        explain_layout(call, list, H5D_VIRTUAL, out);
        break;
    case CALLED_H5Pset_deflate:
        if (value > 9)
            argument_fault(out, "bad-level", call, "the level is %d, but must be from 0 to 9",
                           (int)value);
        break;
    case CALLED_H5Pset_userblock:
        argument_fault(out, "bad-size", call,
                       "the size is %" PRId64 ", but must be 0 or a power of two from 512", value);
        break;
    case CALLED_H5Pset_alignment:
        if (!argument_value(call, 2))
            finding_fix(argument_fault(out, "zero-size", call, "the alignment is 0"),
                        FIX_AT_LEAST_ONE, "alignment");
        break;
    case CALLED_H5Pget_filter1:
    case CALLED_H5Pget_filter2:
        if (h5()->Pget_nfilters(list) >= 0 && value >= h5()->Pget_nfilters(list))
            argument_fault(out, "no-such-filter", call,
                           "the index is %" PRId64 ", but the list's number of filters is %d",
                           value, h5()->Pget_nfilters(list));
        break;
    default:
        break;
    }
}

static bool explain_public(const struct call *call, struct findings *out)
{
    static const char *const phrases[] = {"list", "class", "property", "parms", NULL};

    if (failure_mentions_any(call->failure, phrases) && blame_class(call, out))
        return true;
    if (string_starts(functions[call->called->function].name, "H5P") &&
        h5()->Iget_type(argument_value(call, 0)) == H5I_GENPROP_LST)
        explain_value(call, argument_value(call, 0), out);
    return out->first != NULL;
}

const struct checker list_arguments_checker = {.explain_public = explain_public};
