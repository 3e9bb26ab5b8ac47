/* Counts the reads that fetch just what their site fetched last, for report/repeated_read.c. */
#include "checks/performance/patterns.h"

#include "hdf5/datatype.h"
#include "hdf5/space.h"

enum {
    LARGE_READ = 64 << 10,
    READS_BEFORE_COUNTING = 32
};

/* The equal reads in a row of one dataset from one site. */
struct run {
    struct entry entry;
    uint64_t read, elements; /* a hash of the former; the dataset's size */
    uint64_t length, ended;
    hid_t memory_type;
    uint64_t members; /* a hash of that type, if it is a compound other than the dataset's */
    uint64_t sums[PATTERN_COUNTERS]; /* not yet in the record */
    bool is_recorded, was_resized;
};

extern const struct checker rereads_checker;

static struct entry *runs;

static bool *follows_a_writer(const struct open_file *file)
{
    return file_state(&rereads_checker, file);
}

/* Reads of one block differ if they take other members of it, or a write lies between them. */
static uint64_t hash_of(struct run *run, const struct transfer *transfer)
{
    const struct space *file = &transfer->file;
    hid_t type = transfer->memory_type;

    /* To compare two wide compounds costs as much as the read. */
    if (type != run->memory_type) {
        bool is_other =
            type_class(type) == H5T_COMPOUND && !dataset_has_type(transfer->handle->object, type);
        run->members = is_other ? datatype_hash(type) : 0;
        run->memory_type = type;
    }
    uint64_t hash = hash_mix(hash_mix(transfer->bytes, transfer->dataset->writes), run->members);
    hash = hash_bytes(hash, file->low, file->ndims * sizeof *file->low);
    return hash_bytes(hash, file->high, file->ndims * sizeof *file->high);
}

static void extend(struct run *run, const struct transfer *transfer)
{
    uint64_t read = hash_of(run, transfer), elements = space_elements(&transfer->stored);
    uint64_t started = transfer->call->started;

    run->was_resized |= run->length && elements != run->elements;
    if (read != run->read) {
        memset(run->sums, 0, sizeof run->sums);
        run->length = 0;
    }
    run->sums[PATTERN_CALLS]++;
    run->sums[PATTERN_NANOSECONDS] += transfer->nanoseconds;
    run->sums[PATTERN_BYTES] += transfer->bytes;
    run->sums[PATTERN_ITEMS] += run->length && started > run->ended ? started - run->ended : 0;
    run->sums[PATTERN_REPEATS] += run->length > 0;
    run->length++;
    run->read = read;
    run->elements = elements;
    run->ended = started + transfer->nanoseconds;
}

ASIDE static void note_read(const struct transfer *transfer)
{
    const struct open_file *file = transfer->handle->file;
    extent_t box[MAX_DIMS];

    /* Other ranks may write between two reads. */
    if (!record_is_open() || dataset_is_spare(transfer->dataset) || *follows_a_writer(file) ||
        (file->uses_mpi && file->writable) || !transfer->file.bounded ||
        !space_box(&transfer->file, box))
        return;
    struct run *run =
        table_get(&runs, hash_mix(transfer->dataset->description, (uintptr_t)transfer->call->site),
                  sizeof *run);
    if (!run) {
        out_of_memory();
        return;
    }
    extend(run, transfer);
    if (run->was_resized ? run->is_recorded : run->length >= READS_BEFORE_COUNTING) {
        run->sums[PATTERN_WAS_RESIZED] = run->was_resized;
        patterns_add(PATTERN_REREADS, transfer, box, run->sums);
        memset(run->sums, 0, sizeof run->sums);
        run->is_recorded = true;
    }
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (transfer->bytes >= LARGE_READ && transfer->direction == DIRECTION_READ)
        note_read(transfer);
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (call->opened && call->operation == OPERATION_FILE_OPEN &&
        call->number & FILE_FLAG_SWMR_READ)
        *follows_a_writer(call->opened->file) = true;
}

const struct checker rereads_checker = {OPENS_FILE, TRANSFER_SELECTS, .file_state = sizeof(bool),
                                        .after_transfer = after_transfer, .after = after};
