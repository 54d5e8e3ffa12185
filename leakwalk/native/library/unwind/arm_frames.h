/* Works out a frame on ARM, where stripped C code has no unwind tables.
 *
 * It reads on from the return address as the processor would, down both sides of each branch, and
 * follows only sp and the saved registers, until the function returns. Where no return is found, it
 * looks back for the function's `push {lr}`, and reads from there to the return address.
 *
 * The danger is a call that does not return, since what follows it may be data or another function.
 * So the path through the fewest calls wins, and a path ends at data and at any `push {lr}`.
 *
 * It is plain logic, which runs on any host, and any bytes are safe to give it. */
#pragma once

#include "native/library/unwind/arm_code.h"

/* Distances are in bytes. */
typedef struct {
    unsigned base; /* The frame's top is `size` above this register: sp, r7 or r11. */
    int32_t size;
    int32_t return_at, r7_at, r11_at; /* Down from the top, or 0 if still in the register. */
} ArmFrame;

typedef struct ArmSearch ArmSearch;

/* A search needs so much memory, which is too much for a small stack. Its contents do not matter.
 */
extern const size_t arm_search_bytes;

/* `pc` is a return address or, if `is_interrupted`, any instruction outside an IT block. False if
 * it is not sure. */
bool arm_find_frame(ArmSearch *search, const ArmCode *code, uint32_t pc, bool is_interrupted,
                    ArmFrame *frame);
