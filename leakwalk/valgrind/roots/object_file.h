/* Tells an object's constants from what was stored at run time. With 32-bit addresses many
 * constants look like heap pointers, but a word that equals the one in the file is not a pointer.
 */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* The file stays open, since the next word is mostly in it too. */
Bool object_file_has_word(Addr word, Addr value);

/* After each scan, however that ends. */
void object_file_close(void);
