/* An empty profile must never pass for a healthy one. These warnings are given even under -q. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* The program has mapped writable memory of no file, and no allocator that we watch asked for it.
 */
void blind_spots_note_mapping(SizeT bytes);

void blind_spots_report(void);
