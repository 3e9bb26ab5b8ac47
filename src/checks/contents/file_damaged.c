/* file-damaged: a chunk fails its filter or checksum, or metadata cannot be decoded.
 *
 * The finding names the elements or the object, the offset in the file, and whether the bytes there
 * are zeros, as after a broken download. The rest of the file may still be readable. Damage to data
 * that has neither compression nor a checksum cannot be seen.
 *
 * Wrong:
 *     h5py.File("half-downloaded.h5")["x"][:]
 * Right:
 *     h5py.File("downloaded-again.h5")["x"][:]
 */
#include "runtime/call_findings.h"

#include "checks/contents/damaged_bytes.h"
#include "checks/contents/damaged_chunk.h"
#include "runtime/look_around.h"

/* Kept with an open file. */
struct use {
    bool has_written;     /* filtered data */
    bool has_page_buffer; /* so HDF5's last read says nothing of what it decodes */
};

extern const struct checker file_damaged_checker;

static struct use *use_of(const struct handle *handle)
{
    return file_state(&file_damaged_checker, handle->file);
}

struct structure {
    const char *phrase, *words;
    uint64_t first_step; /* see bytes_last_read */
};

static const struct structure structures[] = {
    {"superblock", "the superblock", 48},
    {"object header", "an object header", 512},
    {"object type", "an object header", 512},
    {"symbol table", "a list of a group's members"},
    {"global heap", "a heap of variable-length values", 4096},
    {"fractal heap", "a heap of links or attributes"},
    {"local heap", "a heap of a group's names", 512},
    {"heap prefix", "a heap of a group's names", 512},
    {"heap data block", "a heap of a group's names"},
    {"B-tree", "a B-tree node"},
    {"fixed array", "a chunk index"},
    {"extensible array", "a chunk index"},
    {"free space", "a list of free space"},
    {NULL, "metadata"}};

/* The deepest one that HDF5 names. */
static const struct structure *structure_in(const struct failure *failure)
{
    const struct structure *deepest = &structures[LENGTH(structures) - 1];
    const char *frame = NULL;

    for (const struct structure *each = structures; each->phrase; each++) {
        const char *mention = failure_mentions(failure, each->phrase);
        if (mention && (!frame || mention < frame)) {
            frame = mention;
            deepest = each;
        }
    }
    return deepest;
}

static bool is_metadata_damage(const struct call *call)
{
    static const char *const signs[] = {"can't load entry",
                                        "unable to decode message",
                                        "unable to determine object type",
                                        "unable to convert symbol table entry",
                                        "corrupt",
                                        "bad heap index",
                                        "bad heap pointer",
                                        "global heap object size does not match",
                                        NULL};
    /* Sound files of another release cause the first three. */
    static const char *const other_causes[] = {"bad version number for",
                                               "out of bounds for",
                                               "unused bits",
                                               "memory allocation failed",
                                               "MPI_",
                                               "truncated file",
                                               NULL};
    /* An address that the program gives may be that of no object. */
    bool is_by_address = call->operation == OPERATION_OBJECT_OPEN && !call->at.path;

    return !is_by_address && failure_mentions_any(call->failure, signs) &&
           !failure_mentions_any(call->failure, other_causes);
}

static bool read_link(const struct call *call, const char *path, H5L_info2_t *link)
{
    H5VL_loc_params_t location = {call->at.type, H5VL_OBJECT_BY_NAME,
                                  .loc_data.loc_by_name = {path, *binding.P_LST_LINK_ACCESS_ID_g}};
    H5VL_link_get_args_t get = {H5VL_LINK_GET_INFO, .args.get_info = {link}};

    return ask_native()->link_cls.get(call->at.object, &location, &get, DEFAULT_TRANSFER, NULL) >=
           0;
}

/* Follows the call's path by hard links to the address of an object's header. If that ends early,
 * the result is undefined, and `where` may say in which group. */
static haddr_t follow_path(struct text *where, const struct call *call)
{
    const char *path = call->at.path ? call->at.path : "";
    haddr_t address = call->handle->address;
    struct text step = {0}, group = {0};
    H5L_info2_t link = {0};

    for (size_t start = 0, length; path[start] && !step.failed; start += length ? length : 1) {
        length = strcspn(path + start, "/");
        if (!length || (length == 1 && path[start] == '.'))
            continue;
        text_clear(&step);
        text_format(&step, "%.*s", (int)(start + length), path);
        bool is_read = read_link(call, text_string(&step), &link);
        if (is_read && link.type == H5L_TYPE_HARD) {
            address = identity_in(&(H5O_info2_t){.token = link.u.token}).address;
            continue;
        }
        address = HADDR_UNDEF;
        if (!is_read && !call_is(call, DOES_CREATE)) {
            step.data[start - (start > 1)] = '\0';
            handle_join(&group, call->handle, start ? step.data : NULL);
            text_format(where, "the damage is in the group %s, where %.*s cannot be looked up",
                        text_string(&group), (int)length, path + start);
        }
        break;
    }
    text_free(&group);
    text_free(&step);
    return address;
}

static void report_metadata(struct findings *out, const struct call *call)
{
    const struct structure *structure = structure_in(call->failure);
    /* Anything else may have been in the cache, and an address past the end is never read. */
    bool was_read = failure_mentions(call->failure, "can't load entry") &&
                    !failure_mentions(call->failure, "addr overflow") &&
                    !failure_mentions(call->failure, "invalid len");
    struct damaged_bytes bytes = bytes_last_read(call, structure->first_step);
    struct text where = {0}, group = {0};
    haddr_t address = names_may_look(call) ? follow_path(&group, call) : HADDR_UNDEF;
    uint64_t header = address == HADDR_UNDEF ? 0 : offset_of_address(call, address);

    if ((!was_read && (!header || header != bytes.offset)) ||
        (call->handle && use_of(call->handle)->has_page_buffer))
        bytes.size = 0;
    bytes.is_metadata = true;
    if (bytes.size)
        text_format(&where, " at offset %" PRIu64, bytes.offset);
    struct finding *finding =
        failure_finding(out, CHECK_FILE_DAMAGED, "metadata", call, "%s%s is damaged",
                        structure->words, text_string(&where));
    damaged_bytes_note(finding, call, &bytes);
    if (group.length)
        finding_note(finding, "%s", text_string(&group));
    if (!bytes.size && header) {
        finding_note(finding, "the object's header is at offset %" PRIu64, header);
        finding_number(finding, "header_offset", header);
    }
    finding_note(finding, "HDF5 says: %s", failure_cause(call->failure));
    text_free(&group);
    text_free(&where);
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    use_of(transfer->handle)->has_written = true;
}

static bool check_damage(const struct call *call, struct findings *out)
{
    if (call->failure->system_error)
        return false;
    if (is_metadata_damage(call))
        report_metadata(out, call);
    else if (call->failure->is_bad_chunk)
        report_damaged_chunk(out, call, call->handle && use_of(call->handle)->has_written);
    else
        return false;
    return true;
}

/* A failed open has no descriptor left by which to tell its reads from those of other files. */
static void before_open(struct call *call, struct findings *out)
{
    (void)call, (void)out;
    latest_reads[0].size = 0;
}

static void after_open(struct call *call, struct findings *out)
{
    (void)out;
    if (call->opened && call->operation == OPERATION_FILE_OPEN &&
        list_has_page_buffer(call->access))
        use_of(call->opened)->has_page_buffer = true;
}

const struct checker file_damaged_checker = {OPENS_FILE,
                                             TRANSFER_FILTERED | TRANSFER_WRITES,
                                             .file_state = sizeof(struct use),
                                             .before = before_open,
                                             .after = after_open,
                                             .after_transfer = after_transfer,
                                             .explain = check_damage};
