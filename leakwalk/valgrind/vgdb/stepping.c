#include "valgrind/vgdb/stepping.h"

#include "valgrind/platform/ir.h"

Bool stepping_may_leave(const IRSB *block)
{
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];

        if (statement->tag == Ist_IMark && VG_(has_gdbserver_breakpoint)(statement->Ist.IMark.addr))
            return True;
    }
    return valgrind_single_stepping();
}

void stepping_hide_target(IRSB *block)
{
    block->next = ir_binary(block, WORD_OP(Or), block->next, ir_word(0));
}
