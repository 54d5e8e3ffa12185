#include "core/model/run_limits.h"

#include "core/base/text.h"

void run_print_limits(Output *out, const Run *run, const char *prefix)
{
    if (run->inspection)
        print(out,
              "%sNothing was recorded (--inspect), so blocks are grouped by type and holder, in "
              "place of stacks. Sizes are the usable ones.\n",
              prefix);
    if (run->is_native)
        print(out,
              "%sStacks are inferred (--native): a function that left by a tail call is missing.\n",
              prefix);
    if (run->sample_bytes)
        print(out,
              "%sAmounts are estimates, from one block in about %s B. Leaks, holders and temporary "
              "blocks are not known.\n",
              prefix, text_number((Long)run->sample_bytes));
    if (run->is_attached)
        print(out,
              "%sBlocks from before the attach have no stacks, and are in no amount. A lost block "
              "can "
              "seem to be held by them, or by the allocator's free memory.\n",
              prefix);
}
