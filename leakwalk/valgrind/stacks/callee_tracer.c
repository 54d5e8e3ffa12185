#include "valgrind/stacks/callee_tracer.h"

#include "core/model/symbol_names.h"
#include "valgrind/arch/arch.h"
#include "valgrind/code/functions.h"
#include "valgrind/platform/ir.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/stacks/stubs.h"
#include "valgrind/stacks/tail_jumps.h"

/* If the top frame's target is in [start, end), it becomes `destination`. */
static void retarget(IRSB *out, Addr start, Addr end, IRExpr *destination, IRExpr *taken)
{
    IRExpr *top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *target = ir_load(out, top, offsetof(Frame, target));
    IRExpr *inside =
        ir_binary(out, IR_BELOW, ir_add(out, target, -(Word)start), ir_word(end - start));

    if (taken)
        inside = ir_binary(out, Iop_And1, taken, inside);
    ir_store(out, top, offsetof(Frame, target), ir_choose(out, inside, destination, target));
}

static void note_tail_jump(IRSB *out, Function function, Addr from, IRExpr *taken)
{
    IR_CALL(out, taken, recorder_tail_jump, ir_word(function.entry), ir_word(from));
}

static void trace_direct(IRSB *out, Function function, Addr from, Addr destination, IRExpr *taken)
{
    if (function_holds(function, destination))
        return;
    Function next = function_at(destination);
    if (symbols_are_one_function(function.name, next.name)) {
        /* A .cold part jumps back. Any other clone takes the function's place. */
        if (!VG_(strstr)(next.name, ".cold") && next.entry == destination)
            retarget(out, function.entry, function.entry + 1, ir_word(destination), taken);
    } else if (next.name || !taken || stub_around(destination).end) {
        note_tail_jump(out, function, from, taken);
        tail_jumps_note(function, from, next);
    } /* What is left is a conditional jump to code with no name: most likely a cold piece. */
}

/* In stripped code, the jump to a function's cold piece looks like a tail call until it jumps back.
 */
static void trace_from_unnamed(IRSB *out, Addr destination, IRExpr *taken)
{
    Function function = function_at(destination);

    if (function.name && function.entry != destination)
        IR_CALL(out, taken, recorder_jump_back, ir_word(function.entry), ir_word(function.size));
}

void callee_tracer_jump(IRSB *out, Addr from, IRExpr *destination, IRExpr *taken)
{
    Bool direct = destination->tag == Iex_Const;
    Addr address = direct ? ir_constant_value(destination->Iex.Const.con) : 0;
    Stub stub = stub_around(from);
    Function function = function_at(from);

    if (stub.end) {
        if (!direct || address < stub.start || address >= stub.end)
            retarget(out, stub.start, stub.end, destination, taken);
    } else if (function.name && direct) {
        trace_direct(out, function, from, address, taken);
    } else if (direct) {
        trace_from_unnamed(out, address, taken);
    } else if (function.name) {
        IRExpr *offset = ir_add(out, destination, -(Word)arch_plain_address(function.entry));

        note_tail_jump(out, function, from,
                       ir_binary(out, IR_AT_MOST, ir_word(function.size), offset));
        tail_jumps_note(function, from, (Function){0});
    }
}

void callee_tracer_return(IRSB *out, Addr from, IRExpr *destination)
{
    Addr start = ARCH_RETPOLINE_START(from);

    if (start)
        retarget(out, start, from, destination, NULL);
}
