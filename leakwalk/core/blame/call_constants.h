/* The constants that code seems to give to a call as its arguments, such as the 48 of
 * xmalloc(sizeof *node). It looks for the bytes of a few instructions without decoding the rest,
 * so some of what it finds is chance. */
#pragma once

#include "core/base/types.h"

enum { CALL_CODE_BYTES = 32, MOST_CALL_CONSTANTS = 6 };

/* Those nearest to the call come first, and zeros fill the rest. */
typedef struct {
    uint32_t all[MOST_CALL_CONSTANTS];
} CallConstants;

/* Takes the code that ends at a return address, and the ELF file's e_machine. */
CallConstants call_constants_in(const uint8_t code[CALL_CODE_BYTES], unsigned machine);
