/* Compilers' mistakes in DWARF, which both the tool and the report put right as they read it. */
#pragma once

#include "core/base/types.h"

enum { LINE_HEADER_BYTES = 16 };

/* Takes a table of lines from its version on. With -gw4, Free Pascal 3.2 says 4 but leaves out the
 * field that version 4 added. The count of standard opcodes, and the number of operands that each
 * takes, then come one byte early. */
static inline bool line_table_is_really_version_3(const uint8_t header[LINE_HEADER_BYTES])
{
    static const uint8_t opcodes[] = {13, 0, 1, 1, 1, 1};

    for (size_t i = 0; i < sizeof opcodes; i++) {
        if (header[LINE_HEADER_BYTES - sizeof opcodes + i] != opcodes[i])
            return false;
    }
    return header[0] == 4 && header[1] == 0;
}
