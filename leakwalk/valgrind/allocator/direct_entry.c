#include "valgrind/allocator/direct_entry.h"

#include "core/base/text.h"
#include "valgrind/allocator/entry_points.h"
#include "valgrind/allocator/preload_requests.h"
#include "valgrind/allocator/redirection.h"
#include "valgrind/arch/convention.h"

static void trace(const HChar *format, UWord first, UWord second, UWord third)
{
    VG_(dmsg)(format, first, second, third);
}

static void add_trace(IRSB *out, const HChar *name, const EntryPoint *entry, IRExpr **arguments,
                      IRExpr *result)
{
    const HChar *call = text_format("%s(%s)", name, entry->trace);
    const HChar *ending = entry->outcome == GIVES_NOTHING  ? "\n"
                          : entry->outcome == GIVES_NUMBER ? " = %lu\n"
                                                           : " = %p\n";

    IR_CALL(out, NULL, trace, ir_word((UWord)call), arguments[0], arguments[1], arguments[2]);
    IR_CALL(out, NULL, trace, ir_word((UWord)ending), result);
}

static void leave_if_null(IRSB *out, IRExpr *pointer, Outcome outcome, Addr function)
{
    IRExpr *is_null = ir_binary(out, WORD_OP(CmpEQ), pointer, ir_word(0));

    if (outcome == GIVES_OBJECT)
        addStmtToIRSB(
            out, IRStmt_Exit(is_null, Ijk_NoRedir, ir_word(function)->Iex.Const.con, out->offsIP));
    else
        ir_jump_if(out, is_null, redirection_find_in_preload(VG_STRINGIFY(PRELOAD_FAIL)));
}

static void call_and_return(IRSB *out, const HChar *name, const EntryPoint *entry, Addr function)
{
    IRExpr *arguments[4] = {NULL};

    for (Int i = 0; i < entry->arguments; i++)
        arguments[i] = convention_argument(out, i);
    IRDirty *call = ir_call(out, NULL, entry->pattern, entry->helper, arguments);
    IRExpr *result = entry->outcome == GIVES_NOTHING ? ir_word(0) : ir_result(out, call);

    if (VG_(clo_trace_malloc))
        add_trace(out, name, entry, arguments, result);
    if (entry->outcome != GIVES_NOTHING && entry->outcome != GIVES_NUMBER)
        leave_if_null(out, result, entry->outcome, function);
    if (entry->outcome == STORES_POINTER) {
        ir_store(out, arguments[0], 0, result);
        result = ir_word(0);
    }
    convention_return(out, result);
}

IRSB *direct_entry_instrument(const VgCallbackClosure *closure, IRSB *original)
{
    if (closure->nraddr == closure->readdr) {
        redirection_note_unreplaced(closure->nraddr);
        return original;
    }
    const HChar *name = redirection_name_of(closure->readdr);
    if (!name)
        return original;

    IRSB *out = ir_copy_start(original);
    const EntryPoint *entry = entry_point_named(name);

    /* So that the first instruction of the replaced body does not count as running here. */
    out->stmts[out->stmts_used - 1]->Ist.IMark.len = 0;
    if (entry) {
        call_and_return(out, name, entry, closure->nraddr);
    } else {
        /* A jump to the replacement's own address is not redirected, so it runs the body. */
        IR_CALL(out, NULL, enter_preload, NULL);
        out->next = ir_word(closure->readdr);
        out->jumpkind = Ijk_Boring;
    }
    return out;
}
