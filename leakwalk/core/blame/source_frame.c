#include "core/blame/source_frame.h"

#include "core/base/array.h"

static Array *judged; /* Of SourceFrame *. */

void frame_note_judged(SourceFrame *frame)
{
    judged = judged ?: NEW_ARRAY(SourceFrame *);
    array_add(judged, &frame);
}

void frames_forget_roles(void)
{
    for (size_t i = 0; i < array_size(judged); i++)
        (*ARRAY_AT(SourceFrame *, judged, i))->roles = 0;
    array_delete(judged);
    judged = NULL;
}
