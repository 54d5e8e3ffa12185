/* Small functions on VEX's IR that the trackers share. */
#pragma once

#include "valgrind/platform/ir.h"

static inline IRExpr *ir_shift(IRSB *out, IROp op, IRExpr *value, UChar bits)
{
    return ir_binary(out, op, value, IRExpr_Const(IRConst_U8(bits)));
}

/* Unlike ir_load, of any type. */
static inline IRExpr *ir_load_as(IRSB *out, IRType type, IRExpr *address)
{
    IRTemp temp = newIRTemp(out->tyenv, type);

    addStmtToIRSB(out, IRStmt_WrTmp(temp, IRExpr_Load(Iend_LE, type, address)));
    return IRExpr_RdTmp(temp);
}

/* Whether a value is `op` of something and a constant. */
static inline Bool ir_has_constant(const IRExpr *value, IROp op)
{
    return value->tag == Iex_Binop && value->Iex.Binop.op == op &&
           value->Iex.Binop.arg2->tag == Iex_Const;
}

static inline Bool ir_is_offset(const IRExpr *value)
{
    return ir_has_constant(value, WORD_OP(Add)) || ir_has_constant(value, WORD_OP(Sub));
}

/* A zeroed array with an element for each temporary. It lasts until the translation ends. */
static inline void *ir_array_by_temp(const IRSB *block, SizeT size)
{
    SizeT bytes = (block->tyenv->types_used + 1) * size;

    return VG_(memset)(LibVEX_Alloc(bytes), 0, bytes);
}

static inline Bool ir_is_marked(const Bool *by_temp, const IRExpr *atom)
{
    return atom->tag == Iex_RdTmp && by_temp[atom->Iex.RdTmp.tmp];
}

/* The code address of a superblock's first instruction, or 0. */
static inline Addr ir_start_address(const IRSB *block)
{
    for (Int i = 0; i < block->stmts_used; i++) {
        if (block->stmts[i]->tag == Ist_IMark)
            return block->stmts[i]->Ist.IMark.addr + block->stmts[i]->Ist.IMark.delta;
    }
    return 0;
}
