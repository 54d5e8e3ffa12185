/* The calling convention, as IR for a superblock that starts at a function's entry. */
#pragma once

#include "arch/arch.h"
#include "base/ir.h"
#include "base/registers.h"

static inline IRExpr *convention_argument(IRSB *block, Int index)
{
    static const Int registers[] = {ARCH_ARGUMENTS};

    if (registers[index] != ARCH_NO_REGISTER)
        return ir_get(block, registers[index]);
    return ir_load(block, ir_get(block, ARCH_SP), (Word)((index + 1) * sizeof(Addr)));
}

/* Ends the block with a return to the caller. */
static inline void convention_return(IRSB *block, IRExpr *result)
{
    ir_put(block, ARCH_RESULT, result);
    block->jumpkind = Ijk_Ret;
    if (ARCH_CALL_PUSHES) {
        IRExpr *sp = ir_get(block, ARCH_SP);

        block->next = ir_load(block, sp, 0);
        ir_put(block, ARCH_SP, ir_add(block, sp, ARCH_CALL_BYTES));
    } else {
        block->next = ir_get(block, ARCH_LR);
    }
}

/* The return address of a thread that is at a function's entry, or 0. */
static inline Addr convention_return_address(ThreadId thread)
{
    if (!ARCH_CALL_PUSHES)
        return *register_at(state_of(thread), ARCH_LR);
    Addr sp = VG_(get_SP)(thread);
    return program_can_read(sp, sizeof(Addr)) ? *(const Addr *)sp : 0;
}
