/* The calling thread's stack, inferred from unwind tables or, on ARM, from the code. In generated
 * code and in Go it follows frame pointers.
 *
 * Where a frame cannot be worked out, the stack ends there: it is short rather than wrong. Nothing
 * here calls malloc, waits for a lock or changes errno, so any thread or signal handler may call
 * it, with an Unwinder that is not in use.
 *
 * Built with -O2 and linked with -z now, it takes under 600 bytes of the caller's stack. It makes
 * system calls only for code or stack that is new to it: rt_sigprocmask and, on ARM, mmap2 and
 * munmap. */
#pragma once

#include "native/library/unwind/rule_finder.h"
#include "native/library/unwind/steps.h"

/* A deeper stack keeps its innermost calls. */
enum { UNWIND_MOST_CALLS = 512 };

/* The registers of the innermost frame. */
typedef struct {
    Addr pc, sp;
    Addr fps[FRAME_POINTERS];
} StackTop;

/* A frame as it is found. It is plain if it needs no frame pointer. */
typedef struct {
    Addr pc, sp;
    Addr return_at;     /* Where its caller's pc is. */
    Addr fp_at, top_at; /* The words from which that place follows, or 0. */
} FoundFrame;

/* A word that unwinding has read. */
typedef struct {
    const Addr *at;
    Addr value;
} StackWord;

enum { UNWIND_MOST_WORDS = 3 * UNWIND_MOST_CALLS, UNWIND_NO_WORDS };

/* The latest stack, and what it leaves for the next. A zeroed one is ready. */
typedef struct {
    StackTop top;
    /* Return addresses, outermost first, each with its Thumb bit. The last is in the caller of
     * unwind_mark. Code that a signal interrupted gets an address just past the start of the
     * instruction that it was at, as if that were a call. */
    Addr returns[UNWIND_MOST_CALLS];
    Addr sps[UNWIND_MOST_CALLS]; /* The stack pointer that each returns with. */
    unsigned count;
    bool is_whole; /* It reached the first function of the thread or coroutine. */
    bool has_generated_code;
    /* How many of the first have stayed the same. Unwinding only lowers it. */
    unsigned unchanged;

    /* The rest is the unwinder's own. */
    unsigned plain; /* How many of the first frames are plain. */
    unsigned generation;
    Addr return_places[UNWIND_MOST_CALLS];
    FoundFrame found[UNWIND_MOST_CALLS]; /* Innermost first. */
    Steps steps __attribute__((aligned(64)));
    /* These would be local variables, if the stack had room. */
    Frame frame;
    Addr goroutines_fp;
    Interrupted interrupted;
    Step step;
    RuleFinder finder;
} Unwinder;

/* Comes before the others. */
void unwind_init(void);

/* Has the stack start at the function that calls this, which must not return before the two below
 * are done with it. */
void unwind_mark(StackTop *top);

void unwind_callers(Unwinder *unwinder);

/* Lists the words that the latest stack follows from, innermost first: those after the one at
 * `after`, or all if that is NULL. Gives their number, or UNWIND_NO_WORDS if the stack is not whole
 * or has anything but ordinary calls. */
unsigned unwind_words(const Unwinder *unwinder, const Addr *after,
                      StackWord words[UNWIND_MOST_WORDS]);

/* Call it after code is unloaded, since other code may come to the same addresses. */
void unwind_forget_code(void);
