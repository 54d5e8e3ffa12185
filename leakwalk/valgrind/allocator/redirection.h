/* Which of the program's functions are replaced with those of our preload object. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* The name of the function that a replacement stands for. NULL for any other address. */
const HChar *redirection_name_of(Addr replacement);

/* Code that is not replaced is about to be translated. If it is an allocator's, it is watched or
 * the user is warned. */
void redirection_note_unreplaced(Addr code_address);

/* Whether the preload object is loaded. O(objects) until it is. */
Bool redirection_has_preload(void);

/* A function of the preload object, or 0. O(its symbols). */
Addr redirection_find_in_preload(const HChar *pattern);

/* Whether any function of the program is replaced. O(symbols). */
Bool redirection_is_in_effect(void);
