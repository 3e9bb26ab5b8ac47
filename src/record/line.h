/* The syntax of a record: lines of `kind TAB key=value TAB key=value`. docs/formats.md has the
 * kinds and keys. */
#ifndef H5SAN_RECORD_LINE_H
#define H5SAN_RECORD_LINE_H

#include "base/text.h"

#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#define RECORD_SUFFIX ".h5san"
#define RECORD_MAGIC "h5san-record"
/* How the stand-in for an anonymous object's name begins. It ends at the next ")". */
#define LABEL_START "(unnamed "

enum {
    RECORD_FORMAT = 2, /* a record has format 1 until its first short line */
    COUNTER_DIGITS = 16,
    LONGEST_VALUE = 16384, /* longer strings are cut */
    LONGEST_LINE = 1 << 21,
    MAX_FIELDS = 64
};

/* The counters of the header. */
enum {
    STATUS_STATE,
    STATUS_RANK, /* plus one; 0 without MPI */
    STATUS_SIZE,
    STATUS_SEEN,    /* the last sign of life */
    STATUS_TICKS,   /* rises as an HDF5 call begins and as it ends, so it is odd during one */
    STATUS_SITE,    /* of the latest call */
    STATUS_DATASET, /* that it transfers, or 0 */
    STATUS_STREAM,  /* while the call is a collective one */
    STATUS_BARRIER, /* 1 if no rank leaves that call before all have come */
    /* The blocking MPI call; see checks/parallel/wait_format.h. */
    STATUS_MPI_TICKS, /* odd during one */
    STATUS_MPI_SITE,
    STATUS_MPI_CALLS, /* the id of its `mpi_calls` line, or 0 */
    STATUS_MPI_PEER,  /* plus one */
    STATUS_MPI_NEEDS,
    STATUS_MPI_SINCE,
    STATUS_MPI_DOUBTS,
    STATUS_COUNT
};

/* Bits of STATUS_STATE. */
enum {
    STATE_FINISHED = 1,      /* the process reached its exit handlers */
    STATE_PARTIAL = 2,       /* something could not be recorded */
    STATE_FAILED = 4,        /* its exit status was not 0 */
    STATE_LEFT_MPI = 8,      /* it has called MPI_Finalize */
    STATE_HALTED = 16,       /* halt_on_error ended it */
    STATE_LACKS_FINDING = 32 /* a finding could not be recorded */
};

/* Writing. A NULL string leaves its key out. */
void line_begin(struct text *line, const char *kind);
void line_string(struct text *line, const char *key, const char *value);
void line_number(struct text *line, const char *key, uint64_t value);
void line_numbers(struct text *line, const char *key, const uint64_t *values, size_t count);

/* Numbers of fixed width, to be overwritten in place later. Returns the offset of the first one's
 * digits in the line; the next ones follow at steps of COUNTER_STEP. `values` may be NULL. */
size_t line_counters(struct text *line, const char *key, const uint64_t *values, size_t count);
enum {
    COUNTER_STEP = COUNTER_DIGITS + 2
};

/* Room for a string that line_fill overwrites later, padded with spaces. Returns its offset. */
size_t line_room(struct text *line, const char *key, size_t width);
void line_fill(char *room, size_t width, const char *value);

/* Several counters change with every transfer, so all sixteen digits are made at once. */
static inline void counter_digits(char *digits, uint64_t value)
{
#ifdef __x86_64__
    __m128i bytes = _mm_cvtsi64_si128((long long)__builtin_bswap64(value));
    __m128i nibbles =
        _mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi64(bytes, 4), bytes), _mm_set1_epi8(15));
    __m128i letters =
        _mm_and_si128(_mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)), _mm_set1_epi8('a' - '0' - 10));

    _mm_storeu_si128((__m128i *)digits,
                     _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), letters));
#else
    for (int i = COUNTER_DIGITS; i-- > 0; value >>= 4)
        digits[i] = "0123456789abcdef"[value & 15];
#endif
}

/* Whether two values differ in their last two digits at most, which are cheaper to write. */
static inline bool counter_is_near(uint64_t a, uint64_t b)
{
    return (a ^ b) <= UINT8_MAX;
}

static inline void counter_last_digits(char *digits, uint64_t value)
{
    extern const char digit_pairs[];

    memcpy(digits + COUNTER_DIGITS - 2, digit_pairs + 2 * (value & UINT8_MAX), 2);
}

/* Reading. The fields point into the line, which is changed. */
struct fields {
    const char *kind;
    size_t count;
    struct field {
        const char *key, *value;
    } items[MAX_FIELDS];
};

/* False if the line is not well formed. */
bool line_split(char *line, struct fields *fields);

/* NULL or 0 when the key is absent. */
const char *field_string(const struct fields *fields, const char *key);
uint64_t field_number(const struct fields *fields, const char *key);

/* Fills `values`, with zeros after the last one present, and returns how many were. */
size_t field_numbers(const struct fields *fields, const char *key, uint64_t *values, size_t most);

/* The index of the value among `names`, or `count`. */
size_t field_choice(const struct fields *fields, const char *key, const char *const names[],
                    size_t count);

#endif
