/* Return addresses as they lie on a stack. */
#ifndef H5SAN_BASE_CODE_ADDRESS_H
#define H5SAN_BASE_CODE_ADDRESS_H

/* AArch64's pointer authentication keeps a signature in the high bits. */
static inline const void *code_address(const void *saved)
{
#ifdef __aarch64__
    register const void *link __asm__("x30") = saved;

    /* xpaclri, which processors without the feature skip. */
    __asm__("hint 7" : "+r"(link));
    return link;
#else
    return saved;
#endif
}

#endif
