#include "valgrind/stacks/call_tracer.h"

#include "core/base/text.h"
#include "valgrind/arch/arch.h"
#include "valgrind/code/functions.h"
#include "valgrind/platform/ir.h"
#include "valgrind/stacks/callee_tracer.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/stacks/sp_origin.h"

typedef struct {
    IRSB *out;
    SpOrigins origins;
    Instruction instruction; /* The one being copied. */
    IRExpr *return_slot;     /* Where it has stored or loaded a return address. */
} Tracer;

static const HChar *dropped_callers;

void call_tracer_init(const HChar *dropped)
{
    dropped_callers = dropped;
}

static Addr next_address(Instruction instruction)
{
    return instruction.address + instruction.length;
}

static Bool is_dropped(Addr call)
{
    const HChar *name = dropped_callers ? function_at(call).name : NULL;

    return name && text_matches(name, dropped_callers);
}

/* The stack pointer outside the call or return being copied. On x86 that is one word above the
 * return address, whatever else "ret $n" pops. */
static IRExpr *outer_sp(const Tracer *tracer)
{
    if (ARCH_CALL_PUSHES && tracer->return_slot)
        return ir_add(tracer->out, tracer->return_slot, ARCH_CALL_BYTES);
    return ir_get(tracer->out, ARCH_SP);
}

/* The slot above the top is always there, so the frame is written even if `taken` is false. */
static void push_frame(const Tracer *tracer, IRExpr *target, IRExpr *taken)
{
    IRSB *out = tracer->out;

    if (is_dropped(tracer->instruction.address))
        return;
    IRExpr *old_top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *top = ir_add(out, old_top, sizeof(Frame));
    ir_store(out, top, offsetof(Frame, return_address), ir_word(next_address(tracer->instruction)));
    ir_store(out, top, offsetof(Frame, sp), outer_sp(tracer));
    ir_store(out, top, offsetof(Frame, target), target);
    ir_store(out, top, offsetof(Frame, context), ir_word(CONTEXT_UNKNOWN));
    ir_put(out, TOOL_REGISTER(top), taken ? ir_choose(out, taken, top, old_top) : top);

    IRExpr *needs_help = ir_binary(out, IR_AT_MOST, ir_get(out, TOOL_REGISTER(limit)), top);
    if (taken)
        needs_help = ir_binary(out, Iop_And1, taken, needs_help);
    IR_CALL(out, needs_help, recorder_after_push, NULL);
}

/* False if a jump to `target` returns from `top`. Where a call pushes its return address, no two
 * frames share a stack pointer, and that settles it. */
static IRExpr *differs_from_return(IRSB *out, IRExpr *top, IRExpr *sp, IRExpr *target)
{
    IRExpr *frame_sp = ir_load(out, top, offsetof(Frame, sp));

    if (ARCH_CALL_PUSHES)
        return ir_binary(out, WORD_OP(CmpNE), frame_sp, sp);
    IRExpr *expected = ir_load(out, top, offsetof(Frame, return_address));
    IRExpr *difference = ir_binary(out, WORD_OP(Or), ir_binary(out, WORD_OP(Xor), frame_sp, sp),
                                   ir_binary(out, WORD_OP(Xor), expected, target));
    return ir_binary(out, WORD_OP(CmpNE), difference, ir_word(0));
}

static void pop_frame(const Tracer *tracer, IRExpr *target)
{
    IRSB *out = tracer->out;
    IRExpr *sp = outer_sp(tracer);
    IRExpr *top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *differs = differs_from_return(out, top, sp, target);

    ir_put(out, TOOL_REGISTER(top), ir_add(out, top, -(Word)sizeof(Frame)));
    /* VEX sets a helper's arguments up even when it does not call it, so the usual case has none.
     */
    if (ARCH_CALL_PUSHES && tracer->instruction.length <= 1)
        IR_CALL(out, differs, recorder_odd_plain_return, NULL);
    else
        IR_CALL(out, differs, recorder_odd_return, sp, target);
}

/* Most indirect jumps stay under the top frame: switches, PLT stubs and tail calls. */
static void check_jump(IRSB *out, IRExpr *target)
{
    IRExpr *sp = ir_get(out, ARCH_SP);
    IRExpr *top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *frame_sp = ir_load(out, top, offsetof(Frame, sp));
    IRExpr *passed = ir_binary(out, ARCH_CALL_PUSHES ? IR_AT_MOST : IR_BELOW, frame_sp, sp);

    /* VEX tags many of ARM's returns as plain jumps. */
    if (!ARCH_CALL_PUSHES) {
        IRExpr *differs = differs_from_return(out, top, sp, target);

        ir_put(out, TOOL_REGISTER(top),
               ir_choose(out, differs, top, ir_add(out, top, -(Word)sizeof(Frame))));
    }
    IR_CALL(out, passed, recorder_odd_jump, sp, target);
}

static Bool falls_through(const Tracer *tracer, const IRSB *original)
{
    return original->jumpkind == Ijk_Boring && original->next->tag == Iex_Const &&
           ir_constant_value(original->next->Iex.Const.con) == next_address(tracer->instruction);
}

static void trace_block_end(const Tracer *tracer, const IRSB *original)
{
    IRJumpKind kind = original->jumpkind;
    IRExpr *next = original->next;

    if (kind == Ijk_NoRedir) { /* A function wrapper calls the original. */
        push_frame(tracer, next, NULL);
        return;
    }
    if (!ir_is_plain_jump(kind))
        return;
    if ((ARCH_CALL_PUSHES || !falls_through(tracer, original)) && tracer->instruction.length &&
        arch_is_call(tracer->instruction, kind)) {
        push_frame(tracer, next, NULL);
        return;
    }

    if (kind == Ijk_Ret) {
        pop_frame(tracer, next);
        callee_tracer_return(tracer->out, tracer->instruction.address, next);
    } else if (!falls_through(tracer, original)) {
        if (next->tag != Iex_Const)
            check_jump(tracer->out, next);
        callee_tracer_jump(tracer->out, tracer->instruction.address, next, NULL);
    }
}

static Bool starts_setjmp(Addr address)
{
    static const HChar *const names[] = {"*setjmp", "*getcontext", NULL};
    Function function = function_at(address);

    return function.name && function.entry == address && text_matches_any(function.name, names);
}

static void start_instruction(Tracer *tracer, IRStmt *mark)
{
    Bool is_first = !tracer->instruction.address;
    Addr address = mark->Ist.IMark.addr + mark->Ist.IMark.delta;

    tracer->instruction = (Instruction){address, mark->Ist.IMark.len};
    tracer->return_slot = NULL;
    addStmtToIRSB(tracer->out, mark);
    if (ARCH_CALL_PUSHES && is_first && starts_setjmp(address))
        IR_CALL(tracer->out, NULL, recorder_in_setjmp, NULL);
}

/* Trackers add loads and stores of their own to a call and to a return. */
static Bool is_return_address(const Tracer *tracer, const IRExpr *atom)
{
    return atom->tag == Iex_Const && typeOfIRConst(atom->Iex.Const.con) == IR_WORD &&
           ir_constant_value(atom->Iex.Const.con) == next_address(tracer->instruction);
}

static void trace_statement(Tracer *tracer, IRStmt *statement)
{
    IRSB *out = tracer->out;

    switch (statement->tag) {
    case Ist_IMark:
        start_instruction(tracer, statement);
        return;
    case Ist_WrTmp:
        sp_origins_define(&tracer->origins, statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data);
        if (statement->Ist.WrTmp.data->tag == Iex_Load && out->jumpkind == Ijk_Ret &&
            eqIRAtom(out->next, IRExpr_RdTmp(statement->Ist.WrTmp.tmp)))
            tracer->return_slot = statement->Ist.WrTmp.data->Iex.Load.addr;
        break;
    case Ist_Store:
        if (is_return_address(tracer, statement->Ist.Store.data))
            tracer->return_slot = statement->Ist.Store.addr;
        break;
    case Ist_Put:
        if (statement->Ist.Put.offset == ARCH_SP &&
            sp_origins_write(&tracer->origins, statement->Ist.Put.data) == SP_LOADED)
            IR_CALL(out, NULL, recorder_sp_loaded, ir_get(out, ARCH_SP), statement->Ist.Put.data);
        break;
    case Ist_Exit:
        if (statement->Ist.Exit.jk == Ijk_Call) /* A conditional bl. */
            push_frame(tracer, IRExpr_Const(statement->Ist.Exit.dst), statement->Ist.Exit.guard);
        else if (statement->Ist.Exit.jk == Ijk_Boring &&
                 ir_constant_value(statement->Ist.Exit.dst) != next_address(tracer->instruction))
            callee_tracer_jump(out, tracer->instruction.address,
                               IRExpr_Const(statement->Ist.Exit.dst), statement->Ist.Exit.guard);
        break;
    default:
        break;
    }
    addStmtToIRSB(out, statement);
}

IRSB *call_tracer_instrument(IRSB *original)
{
    Tracer tracer = {.out = deepCopyIRSBExceptStmts(original)};

    sp_origins_init(&tracer.origins, original);
    for (Int i = 0; i < original->stmts_used; i++)
        trace_statement(&tracer, original->stmts[i]);
    trace_block_end(&tracer, original);
    return tracer.out;
}
