#include "core/graph/inlining.h"

#include "core/blame/symbols.h"

static unsigned count_of(SourceFrame *const *frames)
{
    unsigned count = 0;

    while (frames[count])
        count++;
    return count;
}

unsigned inlined_apart(const Call *call, const Call *other)
{
    SourceFrame *const *ours = symbols_of_call(call);
    SourceFrame *const *theirs = symbols_of_call(other);
    unsigned at = count_of(ours);
    unsigned other_at = count_of(theirs);

    /* An inlined call is shared if the same line makes it, of the same function. */
    while (at > 1 && other_at > 1 && ours[at - 1]->line == theirs[other_at - 1]->line &&
           ours[at - 2]->function == theirs[other_at - 2]->function)
        at--, other_at--;
    return at ? at - 1 : 0;
}
