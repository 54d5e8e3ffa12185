#include "valgrind/stacks/sp_origin.h"

#include "valgrind/arch/arch.h"
#include "valgrind/platform/ir.h"

void sp_origins_init(SpOrigins *origins, const IRSB *block)
{
    IRTemp count = block->tyenv->types_used;

    origins->source = LibVEX_Alloc(count * sizeof(IRTemp));
    origins->on_stack = LibVEX_Alloc(count * sizeof(Bool));
    for (IRTemp temp = 0; temp < count; temp++) {
        origins->source[temp] = temp;
        origins->on_stack[temp] = False;
    }
}

static Bool is_on_stack(const SpOrigins *origins, const IRExpr *atom)
{
    return atom->tag == Iex_RdTmp && origins->on_stack[origins->source[atom->Iex.RdTmp.tmp]];
}

/* Adding a variable is how an exception lands on some targets, so it is no adjustment. */
static const IRExpr *adjusted_operand(const IRExpr *value)
{
    if (value->tag == Iex_RdTmp)
        return value;
    if (value->tag != Iex_Binop)
        return NULL;
    IROp op = value->Iex.Binop.op;
    Bool by_constant = value->Iex.Binop.arg2->tag == Iex_Const;
    Bool adjusts =
        op == WORD_OP(Sub) || (by_constant && (op == WORD_OP(Add) || op == WORD_OP(And)));
    return adjusts && value->Iex.Binop.arg1->tag == Iex_RdTmp ? value->Iex.Binop.arg1 : NULL;
}

void sp_origins_define(SpOrigins *origins, IRTemp temp, const IRExpr *value)
{
    const IRExpr *operand = adjusted_operand(value);

    if (operand) {
        origins->source[temp] = origins->source[operand->Iex.RdTmp.tmp];
    } else if (value->tag == Iex_Get) {
        static const Int stack_registers[] = {ARCH_SP, ARCH_FP, ARCH_ALT_FP};

        for (UInt i = 0; i < COUNT_OF(stack_registers); i++)
            origins->on_stack[temp] |= value->Iex.Get.offset == stack_registers[i];
    } else if (value->tag == Iex_ITE) {
        origins->on_stack[temp] = is_on_stack(origins, value->Iex.ITE.iftrue) &&
                                  is_on_stack(origins, value->Iex.ITE.iffalse);
    }
}

SpWrite sp_origins_write(SpOrigins *origins, const IRExpr *new_sp)
{
    if (is_on_stack(origins, new_sp))
        return SP_ADJUSTED;
    if (new_sp->tag == Iex_RdTmp)
        origins->on_stack[origins->source[new_sp->Iex.RdTmp.tmp]] = True;
    return SP_LOADED;
}
