#include "core/model/run_limits.h"

#include "core/base/text.h"

void run_print_limits(Output *out, const Run *run, const char *prefix)
{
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
        print(
            out,
            "%sBlocks from before the attach are not known. They and the allocator's free memory "
            "count as mappings, so chains can start there, and a lost block can seem reachable.\n",
            prefix);
}
