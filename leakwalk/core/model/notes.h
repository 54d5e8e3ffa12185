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

    /* As NOTE_NEVER_RELEASED, but the context is where a function that owed the release left. */
    NOTE_NOT_RELEASED,
    NOTE_GIVEN_NOT_RELEASED,   /* It was given the reference as an argument. */
    NOTE_REMOVED_NOT_RELEASED, /* It took a pointer out of memory. */

    /* More ways of being lost, which reading the code has shown. The context is the way out. */
    NOTE_LEFT,
    NOTE_WENT_ON,       /* As by a continue: the function did not end. */
    NOTE_NOT_CONSUMED,  /* Of a function that was given the block to free. */
    NOTE_LEFT_IN_LOCAL, /* Of one that stored the pointer in its caller's local, and failed. */
    NOTE_FIELD_LEFT,    /* The context is where its holder's other fields are freed. */

    NOTE_FIELD_NOT_RELEASED, /* The same, for a reference that the holder had. */
    NOTE_KINDS,
} NoteKind;

/* How far an answer can be trusted. With none, it is only what is known to have happened. */
typedef enum { GRADE_NONE, GRADE_LIKELY, GRADE_SURE, GRADES } Grade;

/* What backs a note. Each context can be CONTEXT_UNKNOWN. */
typedef struct {
    Grade grade;
    /* Where the same call of the function got the pointer. Inlined frames that the note's context
     * does not share with this one never owned it, and are not to blame. */
    ContextId since;
    /* No stack, but a list: each call is a place where the release is not forgotten. */
    ContextId releases;
    uint32_t line; /* If not 0, the line to blame, which has no code. It is in the same function. */
    ContextId holder; /* The allocation of the block that had the pointer, */
    uint32_t offset;  /* and where in that it was. */
} NoteEvidence;

typedef struct {
    NoteKind kind;
    ContextId context; /* Or CONTEXT_UNKNOWN. */
    uint32_t amount;
    uint8_t passed;  /* How many source frames of the context's own call are not to blame. */
    uint8_t mildest; /* A LeakKind. On a block that is less lost than this, the note is no clue, */
    uint16_t others; /* unless these other references account for all the pointers to the block. */
    NoteEvidence evidence;
} Note;

/* Notes of one kind that blame the same line. */
typedef struct {
    NoteKind kind;
    ContextId context; /* The commonest of their stacks, or CONTEXT_UNKNOWN. */
    ULong count;       /* Of blocks that were lost, or of references. */
    unsigned passed;
    NoteEvidence evidence; /* Of that stack. */
} Clue;

static inline bool note_is_of_loss(NoteKind kind)
{
    return kind <= NOTE_THREAD_ENDED || (kind >= NOTE_LEFT && kind <= NOTE_FIELD_LEFT);
}

static inline bool note_is_of_debt(NoteKind kind)
{
    return (kind >= NOTE_NOT_RELEASED && kind <= NOTE_REMOVED_NOT_RELEASED) ||
           kind == NOTE_FIELD_NOT_RELEASED;
}
