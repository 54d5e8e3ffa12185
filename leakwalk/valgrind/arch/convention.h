/* The calling conventions, as seen from a function's entry. */
#pragma once

#include "valgrind/arch/arch.h"
#include "valgrind/platform/ir.h"
#include "valgrind/platform/registers.h"

typedef enum { CONVENTION_C, CONVENTION_REGPARM, CONVENTION_FASTCALL } Convention;

/* Where an argument is: in a register, or else so far above the stack pointer. */
typedef struct {
    Int in_register;
    Word on_stack;
} ArgumentPlace;

static inline ArgumentPlace convention_place(Convention convention, Int index)
{
    static const Int registers[][9] = {
        {ARCH_ARGUMENTS}, {ARCH_REGPARM_ARGUMENTS}, {ARCH_FASTCALL_ARGUMENTS}};
    Int at = 0;

    while (at < index && registers[convention][at] != ARCH_NO_REGISTER)
        at++;
    return (ArgumentPlace){registers[convention][at],
                           (Word)(ARCH_CALL_BYTES + (index - at) * sizeof(Addr))};
}

static inline IRExpr *convention_argument(IRSB *block, Int index)
{
    ArgumentPlace place = convention_place(CONVENTION_C, index);

    if (place.in_register != ARCH_NO_REGISTER)
        return ir_get(block, place.in_register);
    return ir_load(block, ir_get(block, ARCH_SP), place.on_stack);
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
