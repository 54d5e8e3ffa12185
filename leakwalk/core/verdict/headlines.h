/* The line that a finding names: the first of its stack that the reader can change. */
#pragma once

#include "core/blame/view.h"
#include "core/model/profile.h"

/* The first frame of the user's own code, or failing that of an installed program. If there is
 * neither, it is the line that lists blame. It looks only at the innermost GROUPING_DEPTH calls. */
View headline_of(ContextId context);

/* The same, from the whole stack. */
View headline_of_finding(ContextId context);

/* Whether it is in the user's own code. */
bool frame_is_users(SourceFrame *frame);

/* Whether a frame would make as good a headline as another. */
bool headline_could_be(SourceFrame *frame, SourceFrame *other);

/* Takes the headline of the largest of some stacks. While that is in a helper, and one of its
 * callers has nearly all their bytes, it moves on to that caller. O(stacks that have allocated). */
View headline_past_helpers(View headline, ContextId largest, const Array *stacks,
                           const Profile *profile);
