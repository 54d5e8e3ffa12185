/* The functions that may be wrappers, and what has been seen of each.
 *
 * A function can be a wrapper on one path and pick a size on another, so each place from which it
 * allocates is a candidate of its own. One is found a wrapper when its size has followed an
 * argument, there or elsewhere in the function, and some caller takes the function's result. */
#pragma once

#include "core/model/contexts.h"
#include "record/blocks/block.h"
#include "valgrind/platform/valgrind_api.h"

typedef struct Candidate Candidate;

/* The function that makes a context's innermost call. NULL if its entry is not known. */
Candidate *candidate_calling(ContextId context);

/* The function that the call went to, if that has left by a tail call. NULL otherwise. Without a
 * symbol that is known only of a call which has ended in the allocator. */
Candidate *candidate_left_from(ContextId context, Bool is_in_allocator);

typedef enum {
    CANDIDATE_CLEARED, /* It is no wrapper. */
    CANDIDATE_SETTLED, /* It is one, and nothing more need be seen of it. */
    CANDIDATE_WAITING, /* Only another size would tell more. */
    CANDIDATE_WANTED,
} Interest;

Interest candidate_interest(const Candidate *candidate, SizeT size);

/* Each call that is watched counts, whether or not it returns, and too many clear the candidate. */
void candidate_count_call(Candidate *candidate);
void candidate_clear(Candidate *candidate);

/* The return of a call under which a block was allocated. */
typedef struct {
    ContextId context; /* The call is its innermost. */
    Addr sp, result;
} Return;

/* Gives whether the candidate may have passed the block on, so that its caller is worth watching.
 */
Bool candidate_judge(Candidate *candidate, const Block *block, Return call);
