/* This folder answers facts.h from accessors that a shared libhdf5 exports but declares in no
 * public header, from private properties, and from the first members of a few structures. */
#ifndef H5SAN_HDF5_PRIVATE_INTERNALS_H
#define H5SAN_HDF5_PRIVATE_INTERNALS_H

#include "hdf5/facts.h"

enum {
    MESSAGE_DATATYPE = 3,
    MESSAGE_EXTERNAL_FILES = 7,
    MESSAGE_LAYOUT = 8,
    MESSAGE_FILTERS = 11
};

#define INTERNALS(F)                                                                               \
    F(void *, A_nameof, (void *), true)                                                            \
    F(void *, A_type, (const void *), true)                                                        \
    F(herr_t, CX_get_no_selection_io_cause, (int32_t *), false)                                    \
    F(herr_t, CX_get_mpio_global_no_coll_cause, (uint32_t *), false)                               \
    F(herr_t, CX_get_mpio_local_no_coll_cause, (uint32_t *), false)                                \
    F(herr_t, CX_get_dt_conv_cb, (struct conversion_callback *), true)                             \
    F(void, CX_set_dxpl, (hid_t), true)                                                            \
    F(herr_t, CX_get_nlinks, (size_t *), true)                                                     \
    F(herr_t, CX_set_nlinks, (size_t), true)                                                       \
    F(bool, F_get_coll_metadata_reads, (const void *), false)                                      \
    F(uint8_t, F_sizeof_addr, (const void *), true)                                                \
    F(herr_t, G_loc_find, (const void *, const char *, void *), true)                              \
    F(herr_t, G_loc_free, (void *), true)                                                          \
    F(herr_t, O_msg_encode, (void *, unsigned, bool, unsigned char *, const void *), true)         \
    F(htri_t, O_msg_exists, (const void *, unsigned), true)                                        \
    F(void *, O_msg_free, (unsigned, void *), true)                                                \
    F(size_t, O_msg_raw_size, (const void *, unsigned, bool, const void *), true)                  \
    F(haddr_t, CX_get_tag, (void), false)                                                          \
    F(herr_t, D_flush_layout_to_dcpl, (const void *), false)                                       \
    F(herr_t, E__get_auto, (const void *, void *, void **), false)                                 \
    F(void *, E__get_stack, (void), false)                                                         \
    F(herr_t, E__walk, (const void *, H5E_direction_t, const void *, void *), false)               \
    F(void *, TS_get_err_stack, (void), false)                                                     \
    F(bool, F_file_id_exists, (const void *), true)                                                \
    F(char *, F_get_extpath, (const void *), true)                                                 \
    F(herr_t, F_get_fileno, (const void *, unsigned long *), true)                                 \
    F(unsigned, F_get_intent, (const void *), true)                                                \
    F(unsigned, F_get_nopen_objs, (const void *), true)                                            \
    F(unsigned, F_get_nrefs, (const void *), true)                                                 \
    F(char *, F_get_open_name, (const void *), true)                                               \
    F(void *, F_get_parent, (const void *), true)                                                  \
    F(bool, F_has_feature, (const void *, unsigned), true)                                         \
    F(uintptr_t, F_mpi_get_comm, (const void *), false)                                            \
    F(herr_t, G_loc_real, (void *, H5I_type_t, void *), true)                                      \
    F(void *, I_object_verify, (hid_t, H5I_type_t), true)                                          \
    F(hid_t, I_register, (H5I_type_t, const void *, bool), true)                                   \
    F(void *, O_msg_read, (const void *, unsigned, void *), true)                                  \
    F(herr_t, P_peek, (void *, const char *, void *), true)                                        \
    F(hid_t, P_peek_driver, (void *), true)                                                        \
    F(herr_t, P_set, (void *, const char *, const void *), true)                                   \
    F(char *, RS_get_str, (const void *), true)                                                    \
    F(void *, S_copy, (uintptr_t, bool, bool), true)                                               \
    F(herr_t, S_get_select_bounds, (uintptr_t, hsize_t *, hsize_t *), true)                        \
    F(hsize_t, S_get_select_npoints, (uintptr_t), true)                                            \
    F(H5S_sel_type, S_get_select_type, (uintptr_t), true)                                          \
    F(int, S_get_simple_extent_dims, (uintptr_t, hsize_t *, hsize_t *), true)                      \
    F(H5S_class_t, S_get_simple_extent_type, (uintptr_t), true)                                    \
    F(void *, S_read, (const void *), true)                                                        \
    F(herr_t, S_select_iter_get_seq_list,                                                          \
      (void *, size_t, size_t, size_t *, size_t *, hsize_t *, size_t *), true)                     \
    F(herr_t, S_select_iter_init, (void *, uintptr_t, size_t, unsigned), true)                     \
    F(herr_t, S_select_iter_release, (void *), true)                                               \
    F(htri_t, S_select_shape_same, (uintptr_t, uintptr_t), true)                                   \
    F(htri_t, S_select_valid, (uintptr_t), true)                                                   \
    F(int, T_cmp, (const void *, const void *, bool), true)                                        \
    F(H5T_class_t, T_get_class, (const void *, htri_t), true)                                      \
    F(size_t, T_get_size, (const void *), true)                                                    \
    F(htri_t, T_is_immutable, (const void *), true)                                                \
    F(htri_t, T_is_vl_storage, (const void *), true)

extern struct internals {
#define MEMBER(result, name, parameters, required) result(*name) parameters;
    INTERNALS(MEMBER)
#undef MEMBER
} internal;

/* H5O_loc_t */
struct header_location {
    void *file;
    haddr_t address;
    bool holds_file;
};

/* H5G_name_t */
struct object_names {
    void *full, *as_opened;
    unsigned hidden;
};

/* H5D_t, and the H5D_shared_t that all handles to one dataset point to */
struct native_dataset {
    struct header_location location;
    struct object_names names;
    const struct {
        size_t handles;
        bool closing;
        hid_t type_id;
        void *type;
        uintptr_t space;
        hid_t creation_list;
    } * shared;
};

void private_types_forget(bool all);

static inline void *object_of_id(hid_t id, H5I_type_t type)
{
    return id > 0 ? internal.I_object_verify(id, type) : NULL;
}

static inline bool read_property(hid_t list, const char *name, void *value)
{
    void *object = object_of_id(list, H5I_GENPROP_LST);

    return object && internal.P_peek(object, name, value) >= 0;
}

#endif
