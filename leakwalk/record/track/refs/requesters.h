/* Who takes or releases a reference. That is seldom the function that steps the count, such as
 * g_object_ref, which only does as it is told. Such a *helper* is known by its behaviour: it steps
 * one way only, and either does nothing else or serves callers whose references come back.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "record/track/refs/counters.h"
#include "record/track/refs/source_tree.h"

void requesters_note_change(ContextId context, CounterId counter, bool is_up);

/* The context has stored a pointer to a block that has a count. */
void requesters_note_store(ContextId context);

/* A block that the context took a reference to has ended. False if that was known. */
bool requesters_note_release(ContextId context);

typedef struct {
    SourceTree tree;
    HashTable functions, answers;
    HashTable released_lines; /* A set, keyed by function and line. */
    HashTable storing_calls;  /* A set, keyed by the calling node and the function. */
} Requesters;

/* Surveys the contexts of all counts so far. The result lasts as long as the arena. */
Requesters *requesters_survey(Arena *arena);

/* The innermost spot of a step that is in no helper, and in no standard library. */
const SourceNode *requester_of(Requesters *requesters, ContextId context, bool is_up);

/* Whether a taker's function, or one that it calls, stores such a pointer when it is called so. */
bool requester_stores(const Requesters *requesters, const SourceNode *requester);

/* Whether any block that a taker's line has taken a reference to has ended, whoever called it. */
bool requester_is_ever_released(const Requesters *requesters, const SourceNode *requester);
