/* VEX checks its own IR several times in each translation, which is a seventh of the time that a
 * large program spends starting. The link wraps the check, so that it runs only from
 * --sanity-level=2. */
#include "base/valgrind_api.h"

void real_check(const IRSB *block, const HChar *caller, Bool must_be_flat,
                IRType word) __asm__("__real_sanityCheckIRSB");
void wrapped_check(const IRSB *block, const HChar *caller, Bool must_be_flat,
                   IRType word) __asm__("__wrap_sanityCheckIRSB");

void wrapped_check(const IRSB *block, const HChar *caller, Bool must_be_flat, IRType word)
{
    if (VG_(clo_sanity_level) > 1)
        real_check(block, caller, must_be_flat, word);
}
