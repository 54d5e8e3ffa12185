/* The *requester* of a change is the line that asked for a reference to be acquired or released. It
 * is seldom in the function that makes the change, such as g_object_ref. Such a *helper* changes
 * counts one way only, and either does nothing else or has other callers whose references come
 * back. The caller holds the recorder's lock. */
#pragma once

#include "record/track/refs/counters.h"
#include "record/track/refs/source_tree.h"

/* These three are called as the program runs, and the rest in a scan. */
void requesters_note_change(ContextId context, CounterId counter, bool is_up);

/* The context has stored a pointer to a block that has a count. */
void requesters_note_store(ContextId context);

/* A block whose count the context changed has been freed. True the first time. */
bool requesters_note_release(ContextId context);

typedef struct {
    SourceTree tree;
    HashTable functions, answers;
    HashTable released_lines; /* A set, keyed by function and line. */
    HashTable storing_calls;  /* A set, keyed by the calling node and the function. */
} Requesters;

/* Surveys the contexts of all counts so far. The result lasts as long as the arena. */
Requesters *requesters_survey(Arena *arena);

/* The innermost node of a change's stack that is in no helper, and in no standard library. */
const SourceNode *requester_of(Requesters *requesters, ContextId context, bool is_up);

/* Whether the requester's call, or one under it, has stored a pointer to a counted block. */
bool requester_stores(const Requesters *requesters, const SourceNode *requester);

/* Whether any block that the line has acquired a reference to has been freed, whoever called it. */
bool requester_is_ever_released(const Requesters *requesters, const SourceNode *requester);
