/* Faster forms of two of Valgrind's functions, which slow a program's start. */
#include "core/base/text.h"
#include "valgrind/platform/valgrind_api.h"

/* VEX checks its own IR several times in each translation: a seventh of a large program's start. */
void wrapped_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool must_be_flat, IRType word)
{
    if (VG_(clo_sanity_level) > 1)
        real_sanityCheckIRSB(block, caller, must_be_flat, word);
}

/* The core tries each replacement's name on every symbol, and measures both strings first. */
Bool wrapped_string_match(const HChar *pattern, const HChar *text)
{
    return text_matches(text, pattern);
}
