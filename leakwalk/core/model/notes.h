/* What tracking has learnt of a block. The numbers are those of the profile file, so new kinds go
 * at the end. */
#pragma once

#include "core/model/contexts.h"
#include "core/model/leak_kinds.h"

/* What --track takes, and a bit for each. */
#define TRACK_NAMES "pointers,refs,use"
enum { TRACK_POINTERS = 1, TRACK_REFS = 2, TRACK_USE = 4 };

typedef enum {
    /* The last thing that happened to a pointer to it. If it is lost, that is how. The amount is
     * smaller for one that happened later. */
    NOTE_NOT_KNOWN,
    NOTE_OVERWRITTEN,
    NOTE_HOLDER_FREED,
    NOTE_HOLDER_SHRUNK,
    NOTE_UNMAPPED,
    NOTE_DROPPED, /* The context is the call that gave a function the pointer. */
    NOTE_RETURNED,
    NOTE_UNWOUND,
    NOTE_THREAD_ENDED,

    /* The amount counts references that the context took and never gave back. */
    NOTE_NEVER_RELEASED,
    NOTE_CREATOR_KEPT,    /* The one that came with the allocation. */
    NOTE_OTHERS_RELEASED, /* The context is where such references are released at other times. */

    NOTE_USE,     /* How it was accessed. */
    NOTE_IN_POOL, /* The context made the pool that it is in. The amount is 1. */
    NOTE_KINDS,
} NoteKind;

typedef struct {
    NoteKind kind;
    ContextId context; /* Or CONTEXT_UNKNOWN. */
    uint32_t amount;
    uint8_t passed;  /* How many source frames of the context's own call are not to blame. */
    uint8_t mildest; /* A LeakKind. On a block that is less lost than this, the note is no clue, */
    uint16_t others; /* unless these other references account for all the pointers to the block. */
} Note;

/* Notes of one kind that blame the same line. */
typedef struct {
    NoteKind kind;
    ContextId context; /* The commonest of their stacks, or CONTEXT_UNKNOWN. */
    ULong count;       /* Of blocks that were lost, or of references. */
    unsigned passed;
} Clue;

static inline bool note_is_of_loss(NoteKind kind)
{
    return kind <= NOTE_THREAD_ENDED;
}
