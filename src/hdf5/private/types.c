/* Questions about datatypes. */
#include "hdf5/private/internals.h"

#include "base/table.h"

/* Those of an immutable type hold until HDF5 shuts down, and gives its ids out again. Those
 * of any other hold until the program runs. */
static struct type_facts {
    hid_t id;
    H5T_class_t class;
    bool is_immutable;
    size_t size;
    uint64_t fingerprint; /* 0 until it is asked for */
} known[64], other;

ASIDE static struct type_facts *ask(hid_t type, struct type_facts *place)
{
    const void *object = object_of_id(type, H5I_DATATYPE);
    bool is_immutable = object && internal.T_is_immutable(object) > 0;

    place = is_immutable ? place : &other;
    *place = (struct type_facts){type, object ? internal.T_get_class(object, true) : H5T_NO_CLASS,
                                 is_immutable, object ? internal.T_get_size(object) : 0};
    return place;
}

static struct type_facts *facts_of(hid_t type)
{
    struct type_facts *facts = &known[(uint64_t)type % LENGTH(known)];

    if (facts->id == type && facts->is_immutable)
        return facts;
    return other.id == type && type > 0 ? &other : ask(type, facts);
}

void private_types_forget(bool all)
{
    other.id = 0;
    if (all)
        memset(known, 0, sizeof known);
}

static bool is_type(hid_t type, const void *other)
{
    const void *object = object_of_id(type, H5I_DATATYPE);

    return object && other && internal.T_cmp(object, other, false) == 0;
}

/* A type's message does not depend on the file. H5Tencode makes one up too, but on the heap. */
ASIDE static uint64_t fingerprint_of(const void *type)
{
    static uint64_t no_file[32];
    unsigned char room[256];
    size_t size = type ? internal.O_msg_raw_size(no_file, MESSAGE_DATATYPE, true, type) : 0;
    unsigned char *block = size > sizeof room ? calloc(1, size) : NULL;
    unsigned char *bytes = size > sizeof room ? block : memset(room, 0, size);
    bool is_encoded =
        size && bytes && internal.O_msg_encode(no_file, MESSAGE_DATATYPE, true, bytes, type) >= 0;
    uint64_t hash = is_encoded ? hash_quickly(0, bytes, size) : 0;

    if (size > sizeof room)
        free(block);
    if (type && !is_encoded)
        binding.Eclear2(H5E_DEFAULT);
    return hash;
}

uint64_t private_dataset_type_digest(void *dataset)
{
    return fingerprint_of(((const struct native_dataset *)dataset)->shared->type);
}

bool private_dataset_has_type(void *dataset, hid_t type)
{
    return is_type(type, ((const struct native_dataset *)dataset)->shared->type);
}

bool private_attribute_has_type(void *attribute, hid_t type)
{
    return is_type(type, internal.A_type(attribute));
}

uint64_t private_attribute_fingerprint(void *attribute)
{
    return fingerprint_of(internal.A_type(attribute));
}

/* HDF5 sets a tag while it works on one dataset, unless it reads them all at once. A plain number
 * then still comes with the dataset's type object, which datasets that were just created may share.
 */
int private_dataset_is_converting(void *dataset, hid_t from)
{
    const struct native_dataset *self = dataset;

    if (internal.CX_get_tag && internal.CX_get_tag() == self->location.address)
        return 2;
    return self->shared->type == object_of_id(from, H5I_DATATYPE);
}

H5T_class_t private_type_class(hid_t type)
{
    return facts_of(type)->class;
}

size_t private_type_size(hid_t type)
{
    return facts_of(type)->size;
}

bool private_types_equal(hid_t a, hid_t b)
{
    return is_type(a, object_of_id(b, H5I_DATATYPE));
}

uint64_t private_type_fingerprint(hid_t type)
{
    struct type_facts *facts = facts_of(type);

    if (RARELY(!facts->fingerprint))
        facts->fingerprint = fingerprint_of(object_of_id(type, H5I_DATATYPE));
    return facts->fingerprint;
}

bool private_type_is_immutable(hid_t type)
{
    return facts_of(type)->is_immutable;
}

bool private_type_is_variable(hid_t type)
{
    const void *object = object_of_id(type, H5I_DATATYPE);

    return object && internal.T_is_vl_storage(object) > 0;
}
