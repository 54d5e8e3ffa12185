/* The core's private functions that change its record of the program's mappings. Each tells whether
 * code in the range has been translated. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

Bool VG_(am_notify_mprotect)(Addr start, SizeT length, UInt protection);

/* Moves a mapping over whatever is at `to`. False if the system refuses. */
Bool VG_(am_relocate_nooverlap_client)(Bool *held_code, Addr from, SizeT from_length, Addr to,
                                       SizeT to_length);
