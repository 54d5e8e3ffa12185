/* Builders for flat VEX IR. Each appends to a superblock and gives an atom for its result.
 * Unless a name says otherwise, values are words of the target. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

#define IR_WORD (sizeof(UWord) == 8 ? Ity_I64 : Ity_I32)
#define WORD_OP(name) (sizeof(UWord) == 8 ? Iop_##name##64 : Iop_##name##32)
#define IR_BELOW (sizeof(UWord) == 8 ? Iop_CmpLT64U : Iop_CmpLT32U)
#define IR_AT_MOST (sizeof(UWord) == 8 ? Iop_CmpLE64U : Iop_CmpLE32U)

IRExpr *ir_word(UWord value);
UWord ir_constant_value(const IRConst *constant);

/* Not a system call, a client request or the like, which Valgrind must handle. */
static inline Bool ir_is_plain_jump(IRJumpKind kind)
{
    return kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret;
}

/* These two copy a superblock, with room between them for what must run before its first
 * instruction. */
IRSB *ir_copy_start(const IRSB *original);
IRSB *ir_copy_rest(IRSB *copy, const IRSB *original);

/* What an atom is, as the statements before number `end` compute it. */
const IRExpr *ir_definition(const IRSB *block, Int end, const IRExpr *atom);

IRExpr *ir_get(IRSB *block, Int offset);
void ir_put(IRSB *block, Int offset, IRExpr *value);
IRExpr *ir_load(IRSB *block, IRExpr *base, Word offset);
void ir_store(IRSB *block, IRExpr *base, Word offset, IRExpr *value);

IRExpr *ir_add(IRSB *block, IRExpr *base, Word offset);
IRExpr *ir_unary(IRSB *block, IROp op, IRExpr *operand);
IRExpr *ir_binary(IRSB *block, IROp op, IRExpr *left, IRExpr *right);
IRExpr *ir_choose(IRSB *block, IRExpr *condition, IRExpr *if_true, IRExpr *if_false);

void ir_jump_if(IRSB *block, IRExpr *condition, Addr target);

/* A call to a helper, which may read all the registers and write the tool's own. It takes up to
 * four words. With no condition it is always made. */
#define IR_CALL(block, condition, function, ...)                                                   \
    ir_call(block, condition, #function, function, (IRExpr *[]){__VA_ARGS__, NULL})
IRDirty *ir_call(IRSB *block, IRExpr *condition, const HChar *name, void *function,
                 IRExpr **arguments);

/* The word that an unconditional call returns. */
IRExpr *ir_result(IRSB *block, IRDirty *call);
