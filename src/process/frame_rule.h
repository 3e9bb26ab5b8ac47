/* How to get from one frame of an x86-64 stack to its caller's, from the module's unwind table. */
#ifndef H5SAN_PROCESS_FRAME_RULE_H
#define H5SAN_PROCESS_FRAME_RULE_H

#include <stdint.h>

/* A frame's top is the address just above its return address: DWARF's canonical frame address. */
struct frame_rule {
    enum {
        FRAME_UNKNOWN,   /* the walk must stop here */
        FRAME_OUTERMOST, /* the thread began here */
        FRAME_FIXED,     /* its top is `top` bytes above its callee's */
        FRAME_BASED,     /* its top is at rbp + `top`, as when its size varies */
        FRAME_REALIGNED  /* its top is stored at rbp + `top`, and the caller's rbp at rbp */
    } kind;
    int32_t top;
    int32_t saved_base; /* where the caller's rbp is, from the top; 0 if the frame left it alone */
};

struct frame_rule frame_rule_at(const char *return_address);

#endif
