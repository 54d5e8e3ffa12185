/* A session is one recording of one process, with counters of its own. A process has another after
 * each attach, and so has each child of fork. */
#pragma once

#include "native/shared/counters.h"

extern Settings settings;

/* The present session's counters. They stay mapped once it has stopped. */
extern CountersHeader *counters;

typedef enum {
    SESSION_NONE,
    SESSION_FORKED, /* It has its counters, and has not begun to count. */
    SESSION_COUNTING,
} SessionState;

/* In a page of its own, which the kernel clears in every child. So one that ran no handlers for
 * fork, as after a bare clone, never writes to its parent's counters. */
typedef union {
    SessionState state;
    char page[4096];
} SessionPage;

extern SessionPage session_page;

static inline SessionState session_state(void)
{
    return __atomic_load_n(&session_page.state, __ATOMIC_ACQUIRE);
}

static inline void session_set_state(SessionState state)
{
    __atomic_store_n(&session_page.state, state, __ATOMIC_RELEASE);
}

/* Makes new counters, and gives their descriptor, which the caller closes, or an errno negated. No
 * other thread may be in a session meanwhile. */
int session_open(void);

/* Hands them to the listener, with the number of the process that forked, or 0. False if that is
 * gone or out of reach. */
bool session_announce(int descriptor, int parent);

/* Unmaps those of the session before, which in the child of a fork are its parent's. */
void session_unmap_earlier(void);

/* Not in a child of vfork, which shares our memory. It costs a system call. */
bool session_is_for_this_process(void);

bool session_is_of_fork(void);

void session_note_trouble(unsigned trouble);

/* Zeroed memory in the counters, and its offset there. NULL if there is none. The caller holds the
 * recorder's lock. The second gives a chunk for the journal, and unmaps the one before. */
void *session_take(size_t bytes, ULong *offset);
void *session_take_journal_chunk(ULong *offset);

/* The offset that the next chunk will have. */
ULong session_next_offset(void);
