/* What a module's x86-64 or AArch64 instructions do with the slots that the loader filled in. */
#ifndef H5SAN_PROCESS_MACHINE_CODE_H
#define H5SAN_PROCESS_MACHINE_CODE_H

#include "process/module.h"

/* The slots from `low` to `low + span`, in a module whose global offset table is at `table`. */
struct slot_search {
    uintptr_t table, low, span;
    void (*mark_read)(void *data, uintptr_t slot);
    void *data;
};

/* A slot can serve both a call and taking the function's address. This marks at least those that
 * the code uses in the second way. */
void machine_code_find_reads(const unsigned char *code, size_t size,
                             const struct slot_search *search);

/* The function that the call before this return address reached through a slot, or NULL. */
const void *machine_code_callee(const void *return_address);

#endif
