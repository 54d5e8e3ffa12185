/* Births and deaths of the program's blocks, from any thread. A thread that is alone changes the
 * ledger itself, so the peak and the timeline are exact. Others keep tallies. */
#pragma once

#include "native/counting/threads.h"
#include "record/blocks/block.h"

/* Starts the ledger afresh, as the options say. The caller has halted the threads. */
void counts_start(size_t header_bytes);

SiteId counts_find_new_site(Thread *thread, const char *allocator, Addr caller);

/* Takes the thread's lock, and gives the site of the function that this is inlined in, whose name
 * is `allocator`. */
static inline __attribute__((always_inline)) SiteId counts_lock_at_site(Thread *thread,
                                                                        const char *allocator)
{
    StackTop *top = &thread->stack.unwinder.top;
    Addr caller = (Addr)__builtin_return_address(0);

    unwind_mark(top);
    thread_lock(thread);
    return memo_site(&thread->stack.memo, top, caller)
               ?: counts_find_new_site(thread, allocator, caller);
}

/* For these, the caller holds its thread's lock. A dead block has been taken from its cell. */
void counts_note_death(Thread *thread, const Block *dead);

/* Does nothing if no block starts there. */
void counts_note_free(Thread *thread, Addr start);

/* `born` has its start, sizes and site. `replaced` is the dead block of a realloc, or NULL. */
void counts_note_birth(Thread *thread, const Block *born, const Block *replaced);

/* Whether the heap has grown by --write-at since this last said so. Any thread may ask. */
extern bool counts_have_grown;

static inline bool counts_take_growth(void)
{
    return UNLIKELY(__atomic_load_n(&counts_have_grown, __ATOMIC_RELAXED)) &&
           __atomic_exchange_n(&counts_have_grown, false, __ATOMIC_RELAXED);
}

/* Sets the clock. The caller holds the recorder's lock. */
void counts_tick(void);
