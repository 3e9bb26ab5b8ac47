/* How to get from one frame of a stack to its caller's, from the module's unwind table. */
#ifndef H5SAN_PROCESS_FRAME_RULE_H
#define H5SAN_PROCESS_FRAME_RULE_H

#include <stdint.h>

/* DWARF's numbers: the frame pointer, the stack pointer, the return address, how many general
 * registers there are, and those that a call leaves alone. */
#if defined __x86_64__
#define HAS_FRAME_RULES
enum {
    BASE_REGISTER = 6,
    STACK_REGISTER = 7,
    RETURN_REGISTER = 16,
    GENERAL_REGISTERS = 16
};
#define PRESERVED_REGISTERS 3, 6, 12, 13, 14, 15
#elif defined __aarch64__
#define HAS_FRAME_RULES
enum {
    BASE_REGISTER = 29,
    STACK_REGISTER = 31,
    RETURN_REGISTER = 30,
    GENERAL_REGISTERS = 32
};
#define PRESERVED_REGISTERS 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
#else
enum {
    GENERAL_REGISTERS
};
#endif

/* A frame's top is its caller's stack pointer: DWARF's canonical frame address. Its base is the
 * value of the frame pointer, rbp or x29. */
struct frame_rule {
    enum {
        FRAME_UNKNOWN,   /* the walk must stop here */
        FRAME_OUTERMOST, /* the thread began here */
        FRAME_FIXED,     /* its top is `top` bytes above its callee's */
        FRAME_BASED,     /* its top is at base + `top`, as when its size varies */
        FRAME_REALIGNED  /* its top is stored at base + `top`, and the caller's base at base */
    } kind;
    int32_t top;
    int32_t saved_base;   /* where the caller's base is, from the top; 0 if it was left alone */
    int32_t saved_return; /* where the return address is, from the top */
};

struct frame_rule frame_rule_at(const char *return_address);

#endif
