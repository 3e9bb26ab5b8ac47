/* Where in the user's program the HDF5 call under way was made. Sites last as long as the process.
 * The caller holds h5san's lock. */
#ifndef H5SAN_PROCESS_SITE_H
#define H5SAN_PROCESS_SITE_H

#include "base/table.h"
#include "model/location.h"

/* One of the frames that sites' stacks share. */
struct frame {
    struct entry entry;
    struct location location;
    bool lies_in_library;    /* by its module or script alone, whatever is inlined there */
    uint32_t id, generation; /* the record's */
};

/* One stack, down to the HDF5 function that it called. */
struct site {
    struct entry entry;
    struct location location;
    const char *api; /* the public function called, as "H5Dwrite"; NULL if none is known */
    const char *high_level_api; /* the function of libhdf5_hl that called it, or NULL */
    bool stacked;               /* the call came through another connector */
    bool asynchronous;          /* the function is an _async one */
    bool moves_data;            /* the function is H5Dread, H5Dwrite or a variant */
    bool in_python, through_netcdf;
    uint64_t line; /* the same for all sites of one line of Python, or of one call in other code */
    unsigned failures;       /* how many of its failed calls were looked into */
    uint64_t failure_leaves; /* the `leaves` of the finding about the latest of those */
    uint64_t failure_place;  /* with the next, what python_failure_place has said; or 0 */
    bool in_python_library;
    uint32_t id, generation; /* the record's */
    struct timing *timings;  /* runtime/timing.c's */
};

/* The value of the option `libraries`, or NULL. */
extern const char *site_libraries;

/* Called when a new stack is seen, as that may run through a library that is new too. */
extern void (*site_on_new_code)(void);

/* Never NULL. Each hook passes its own number; see call_path.h. */
struct site *site_find(unsigned hook);

/* The same from the wrapper of the function `api`, which must be the same for one hook. */
struct site *site_find_above(unsigned hook, const char *api);

/* NULL if the site is NULL or says nothing about the program. */
struct location *site_location(struct site *site);

/* The site or frame that holds `location`. */
struct site *site_of(struct location *location);
struct frame *frame_of(struct location *location);

/* The site as text, with its source line resolved. */
void site_format(struct text *out, struct site *site);

#endif
