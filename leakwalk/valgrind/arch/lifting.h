/* What differs among the targets in reading VEX's IR for its branches. */
#pragma once

#include "valgrind/arch/arch.h"

/* The register that says which of the next Thumb instructions are conditional. */
#if defined(VGA_arm)
#define ARCH_IT_STATE ARCH_REGISTER(ITSTATE)
#else
#define ARCH_IT_STATE ARCH_NO_REGISTER
#endif

/* Whether an instruction is given the same exits wherever its superblock starts. Any Thumb
 * instruction may get one for a condition that it does not have, but for b<cond>, cbz and cbnz. */
static inline Bool arch_has_fixed_exits(Addr code_address)
{
    if (!(code_address & ARCH_THUMB_BIT))
        return True;
    const UShort *code = (const UShort *)arch_plain_address(code_address);

    return (code[0] & 0xf000) == 0xd000 || (code[0] & 0xf500) == 0xb100 ||
           ((code[0] & 0xf800) == 0xf000 && (code[1] & 0xd000) == 0x8000);
}
