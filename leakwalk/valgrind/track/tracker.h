/* A *tracker* is the Valgrind side of one kind of --track. As each superblock is translated, its
 * loads and stores are handed to the trackers in one pass, so that none sees the code that another
 * has added. At an access, only the stack pointer and the shadow stack are up to date. */
#pragma once

#include "core/model/notes.h"
#include "valgrind/arch/arch.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/track/ir_helpers.h"

/* One load or store. Each IRExpr is an atom. */
typedef struct {
    const IRSB *original;
    Int statement; /* Its number there. */
    Instruction instruction;
    IRExpr *address;
    Int size;
    Bool writes;
    Bool is_atomic;   /* A compare-and-swap, which counts as a write, or half of a linked pair. */
    Bool is_on_stack; /* It is based on the stack pointer. Others may be on a stack too. */
    /* What is written, or for `after` also what was read. NULL if it is no single value, as for a
     * compare-and-swap of two words, or fxsave. */
    IRExpr *value;
    /* NULL if it always happens. For `after` an atomic write: whether it succeeded. */
    IRExpr *guard;
    IRExpr *old; /* For `after` a compare-and-swap of one value: what was there. Else NULL. */
} Access;

/* Any of its functions but the first can be NULL. */
typedef struct {
    void (*start)(void);

    /* These add code around the access. A store or a call between a load-linked and its
     * store-conditional can make that fail for ever, so a tracker adds them after the second. */
    void (*before)(IRSB *out, const Access *access);
    void (*after)(IRSB *out, const Access *access);
    void (*at_start)(IRSB *out, Addr code_address);
    void (*at_end)(IRSB *out, const IRSB *original, Instruction last);

    /* A system call is about to read a range, or has written it. */
    void (*system_access)(Addr start, size_t length, bool writes);
    /* It may write all of a range. */
    void (*before_system_write)(Addr start, SizeT length);
    void (*before_syscall)(UInt number, const UWord *arguments);

    void (*memory_moved)(Addr from, Addr to, size_t length);
    /* A range has been unmapped, mapped anew, or made unreadable. */
    void (*memory_gone)(Addr start, size_t length);
} Tracker;

/* Those that are on, and then NULL. */
extern const Tracker *trackers[];

#define TELL_TRACKERS(event, ...)                                                                  \
    for (const Tracker **each = trackers; *each; each++)                                           \
        if ((*each)->event)                                                                        \
    (*each)->event(__VA_ARGS__)

/* Starts it too. */
void trackers_add(const Tracker *tracker);

/* Before anything else adds loads or stores. */
IRSB *trackers_instrument(IRSB *original);

/* An instruction as the innermost call of a stack. */
static inline CallKey instruction_key(Addr code_address)
{
    return (CallKey){.return_address = arch_return_address_for(code_address)};
}

/* A code address inside the call that returns there. */
static inline Addr call_before(Addr return_address)
{
    return return_address - 1 - ARCH_THUMB_BIT;
}

/* A frame records only its first tail call. This gives the jump of a later one, or 0. */
static inline Addr later_tail_call(const Frame *frame)
{
    TailCall latest = recorder_latest_tail_call;

    return frame->context & FRAME_LEFT && latest.frame == frame && latest.jump != frame->target
               ? latest.jump
               : 0;
}
