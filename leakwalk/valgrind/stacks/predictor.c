#include "valgrind/stacks/predictor.h"

#include "record/process/memory.h"
#include "valgrind/platform/ir.h"
#include "valgrind/stacks/recorder.h"

/* --profile-flags translates again at exit, when no thread runs. */
static Addr expected_return(void)
{
    ThreadId thread = VG_(get_running_tid)();

    return thread == VG_INVALID_THREADID ? 0 : recorder_top(thread)->return_address;
}

/* For a target that is loaded from a fixed place, as a PLT stub's is. */
static Addr present_value(const IRSB *block, IRExpr *target)
{
    const IRExpr *value = ir_definition(block, block->stmts_used, target);

    if (value->tag != Iex_Load || value->Iex.Load.addr->tag != Iex_Const)
        return 0;
    return memory_word(ir_constant_value(value->Iex.Load.addr->Iex.Const.con));
}

void predictor_add_jump(IRSB *block)
{
    IRExpr *target = block->next;

    if (!ir_is_plain_jump(block->jumpkind))
        return;
    Addr likely = block->jumpkind == Ijk_Ret ? expected_return() : present_value(block, target);
    if (likely)
        ir_jump_if(block, ir_binary(block, WORD_OP(CmpEQ), target, ir_word(likely)), likely);
}
