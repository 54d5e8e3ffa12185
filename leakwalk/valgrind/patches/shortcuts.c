/* Two of the core's functions cost far more than they must while a program starts, so the link
 * wraps them. */
#include "core/base/text.h"
#include "valgrind/platform/valgrind_api.h"

void real_check(const IRSB *block, const HChar *caller, Bool must_be_flat,
                IRType word) __asm__("__real_sanityCheckIRSB");
void wrapped_check(const IRSB *block, const HChar *caller, Bool must_be_flat,
                   IRType word) __asm__("__wrap_sanityCheckIRSB");
Bool wrapped_match(const HChar *pattern, const HChar *text) __asm__("__wrap_vgPlain_string_match");

/* VEX checks its own IR several times in each translation: a seventh of a large program's start. */
void wrapped_check(const IRSB *block, const HChar *caller, Bool must_be_flat, IRType word)
{
    if (VG_(clo_sanity_level) > 1)
        real_check(block, caller, must_be_flat, word);
}

/* The core tries each replacement's name on every symbol, and measures both strings first. */
Bool wrapped_match(const HChar *pattern, const HChar *text)
{
    return text_matches(text, pattern);
}
