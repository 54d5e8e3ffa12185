#include "valgrind/platform/ir.h"

#include "valgrind/platform/registers.h"

static IRExpr *assign(IRSB *block, IRExpr *value)
{
    IRTemp temp = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));

    addStmtToIRSB(block, IRStmt_WrTmp(temp, value));
    return IRExpr_RdTmp(temp);
}

IRExpr *ir_word(UWord value)
{
    return mkIRExpr_HWord(value);
}

UWord ir_constant_value(const IRConst *constant)
{
    return constant->tag == Ico_U64 ? (UWord)constant->Ico.U64 : constant->Ico.U32;
}

static Int first_instruction(const IRSB *block)
{
    Int index = 0;

    while (block->stmts[index]->tag != Ist_IMark)
        index++;
    return index;
}

IRSB *ir_copy_start(const IRSB *original)
{
    IRSB *copy = deepCopyIRSBExceptStmts(original);

    for (Int i = 0, mark = first_instruction(original); i <= mark; i++)
        addStmtToIRSB(copy, original->stmts[i]);
    return copy;
}

IRSB *ir_copy_rest(IRSB *copy, const IRSB *original)
{
    for (Int i = first_instruction(original) + 1; i < original->stmts_used; i++)
        addStmtToIRSB(copy, original->stmts[i]);
    return copy;
}

const IRExpr *ir_definition(const IRSB *block, Int end, const IRExpr *atom)
{
    while (atom->tag == Iex_RdTmp && end-- > 0) {
        const IRStmt *statement = block->stmts[end];

        if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.tmp == atom->Iex.RdTmp.tmp)
            atom = statement->Ist.WrTmp.data;
    }
    return atom;
}

IRExpr *ir_get(IRSB *block, Int offset)
{
    return assign(block, IRExpr_Get(offset, IR_WORD));
}

void ir_put(IRSB *block, Int offset, IRExpr *value)
{
    addStmtToIRSB(block, IRStmt_Put(offset, value));
}

IRExpr *ir_load(IRSB *block, IRExpr *base, Word offset)
{
    return assign(block, IRExpr_Load(Iend_LE, IR_WORD, ir_add(block, base, offset)));
}

void ir_store(IRSB *block, IRExpr *base, Word offset, IRExpr *value)
{
    addStmtToIRSB(block, IRStmt_Store(Iend_LE, ir_add(block, base, offset), value));
}

IRExpr *ir_add(IRSB *block, IRExpr *base, Word offset)
{
    return offset ? ir_binary(block, WORD_OP(Add), base, ir_word(offset)) : base;
}

IRExpr *ir_unary(IRSB *block, IROp op, IRExpr *operand)
{
    return assign(block, IRExpr_Unop(op, operand));
}

IRExpr *ir_binary(IRSB *block, IROp op, IRExpr *left, IRExpr *right)
{
    return assign(block, IRExpr_Binop(op, left, right));
}

IRExpr *ir_choose(IRSB *block, IRExpr *condition, IRExpr *if_true, IRExpr *if_false)
{
    return assign(block, IRExpr_ITE(condition, if_true, if_false));
}

void ir_jump_if(IRSB *block, IRExpr *condition, Addr target)
{
    addStmtToIRSB(
        block, IRStmt_Exit(condition, Ijk_Boring, ir_word(target)->Iex.Const.con, block->offsIP));
}

static void declare_effect(IRDirty *call, IREffect effect, UShort offset, UShort size)
{
    call->fxState[call->nFxState].fx = effect;
    call->fxState[call->nFxState].offset = offset;
    call->fxState[call->nFxState].size = size;
    call->fxState[call->nFxState].nRepeats = 0;
    call->fxState[call->nFxState].repeatLen = 0;
    call->nFxState++;
}

IRDirty *ir_call(IRSB *block, IRExpr *condition, const HChar *name, void *function,
                 IRExpr **arguments)
{
    enum { MOST_ARGUMENTS = 4 }; /* ARM passes no more in registers. */
    IRExpr **all = mkIRExprVec_4(NULL, NULL, NULL, NULL);

    for (Int i = 0; arguments[i]; i++) {
        tl_assert(i < MOST_ARGUMENTS);
        all[i] = arguments[i];
    }
    IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(function), all);
    if (condition)
        call->guard = condition;
    declare_effect(call, Ifx_Read, 0, sizeof(VexGuestArchState));
    declare_effect(call, Ifx_Modify, TOOL_REGISTERS_OFFSET, sizeof(ToolRegisters));
    addStmtToIRSB(block, IRStmt_Dirty(call));
    return call;
}

IRExpr *ir_result(IRSB *block, IRDirty *call)
{
    call->tmp = newIRTemp(block->tyenv, IR_WORD);
    return IRExpr_RdTmp(call->tmp);
}
