/* The functions that may be wrappers, and what has been seen of each.
 *
 * A function can be a wrapper on one path and pick a size on another, so each place from which it
 * allocates is a suspect of its own. One is found a wrapper when its size has followed an argument,
 * there or elsewhere in the function, and some caller takes the function's result. */
#pragma once

#include "core/model/contexts.h"
#include "record/blocks/block.h"
#include "valgrind/platform/valgrind_api.h"

typedef struct Suspect Suspect;

/* The function that makes a context's innermost call. NULL if its entry is not known. */
Suspect *suspect_calling(ContextId context);

/* The function that the call went to, if that has left by a tail call. NULL otherwise. Without a
 * symbol that is known only of a call which has ended in the allocator. */
Suspect *suspect_left_from(ContextId context, Bool is_in_allocator);

typedef enum {
    SUSPECT_CLEARED, /* It is no wrapper. */
    SUSPECT_SETTLED, /* It is one, and nothing more need be seen of it. */
    SUSPECT_WAITING, /* Only another size would tell more. */
    SUSPECT_WANTED,
} Interest;

Interest suspect_interest(const Suspect *suspect, SizeT size);

/* Each call that is watched counts, whether or not it returns, and too many clear the suspect. */
void suspect_count_call(Suspect *suspect);
void suspect_clear(Suspect *suspect);

/* The return of a call under which a block was allocated. */
typedef struct {
    ContextId context; /* The call is its innermost. */
    Addr sp, result;
} Return;

/* Gives whether the suspect may have passed the block on, so that its caller is worth watching. */
Bool suspect_judge(Suspect *suspect, const Block *block, Return call);
