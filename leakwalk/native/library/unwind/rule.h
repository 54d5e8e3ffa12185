/* A rule says how to get from a frame to its caller's. It depends only on the place in the code.
 *
 * A frame's *top* is the stack pointer that its caller had at the call, which DWARF calls the CFA.
 * A *frame pointer* is a register from which a function may find its top. */
#pragma once

#include "core/base/types.h"

#ifdef __arm__
enum { FRAME_POINTERS = 2 }; /* r7 and r11 */
#else
enum { FRAME_POINTERS = 1 };
#endif

typedef enum {
    RULE_NONE,      /* Not looked up yet. */
    RULE_BY_SP,     /* The top is `size` above the stack pointer, */
    RULE_BY_FP,     /* or above the first frame pointer, */
    RULE_BY_FP_2,   /* or above the second, */
    RULE_REALIGNED, /* or is stored `size` below the first. */
    RULE_UNKNOWN,   /* The frame is real, but its caller cannot be found. */
    /* These three may keep a frame pointer: see frame_chain.h. */
    RULE_NO_TABLE,  /* In an object, but with no rule there. */
    RULE_GENERATED, /* In no object. */
    RULE_CGO,       /* In Go's call of C. */
    RULE_FIRST,     /* The frame has no caller. */
    /* With these, the address is not in a caller. */
    RULE_NO_CALL,     /* No call stands before it. */
    RULE_COROUTINE,   /* It is where a function started by makecontext returns to. */
    RULE_SIGNAL,      /* It is where a signal handler returns to, */
    RULE_SIGNAL_INFO, /* or one that was given a siginfo_t. */
} FrameRuleKind;

enum { RULE_BITS = 20, RULE_FP_BITS = RULE_BITS / FRAME_POINTERS };

/* Distances are in words. A register's is down from the top, or 0 if it was not saved. */
typedef union {
    struct {
        ULong kind : 4;
        ULong size : RULE_BITS;
        ULong return_at : RULE_BITS;
        ULong fps_at : RULE_BITS;
    };
    ULong bits;
} Rule;

static inline Rule rule_of_kind(FrameRuleKind kind)
{
    return (Rule){.kind = kind};
}

static inline Addr rule_fp_at(Rule rule, unsigned fp)
{
    return rule.fps_at >> fp * RULE_FP_BITS & ((1U << RULE_FP_BITS) - 1);
}

static inline bool rule_can_hold(long bytes, unsigned bits)
{
    return IS_WORD_ALIGNED(bytes) && (Addr)bytes / sizeof(Addr) >> bits == 0;
}

/* From distances in bytes. It is RULE_UNKNOWN if one does not fit. */
static inline Rule rule_make(FrameRuleKind kind, long size, long return_at,
                             const long fps_at[FRAME_POINTERS])
{
    Rule rule = {.kind = kind, .size = size / sizeof(Addr), .return_at = return_at / sizeof(Addr)};
    bool fits = rule_can_hold(size, RULE_BITS) && rule_can_hold(return_at, RULE_BITS);

    for (unsigned fp = 0; fp < FRAME_POINTERS; fp++) {
        fits &= rule_can_hold(fps_at[fp], RULE_FP_BITS);
        rule.fps_at |= fps_at[fp] / sizeof(Addr) << fp * RULE_FP_BITS;
    }
    return fits ? rule : rule_of_kind(RULE_UNKNOWN);
}
