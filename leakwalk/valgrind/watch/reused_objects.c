#include "valgrind/watch/reused_objects.h"

#include "record/heap/foreign_ledger.h"
#include "record/python/births.h"
#include "valgrind/platform/ir.h"
#include "valgrind/stacks/scripts.h"

Addr reused_objects_fresh_block;

static ForeignHeap *pool;
static PythonBirths births;

void reused_objects_start(ForeignHeap *heap)
{
    pool = heap;
    births = python_births_of(&scripts_stacks->layout);
}

static void note_store(Addr object)
{
    const Addr prefix = PYTHON_LINK_WORDS * sizeof(Addr);

    if (object == reused_objects_fresh_block || object - prefix == reused_objects_fresh_block) {
        reused_objects_fresh_block = 0;
        return;
    }
    if (!scripts_stacks || !python_may_be_reused(&births, object))
        return;
    const Block *old =
        foreign_starting_at(pool, object) ?: foreign_starting_at(pool, object - prefix);

    if (!old || old->start + old->size <= object)
        return;
    ContextId context = scripts_context(VG_(get_running_tid)(), NULL);

    if (!context)
        return;
    ForeignBlock block = {old->start, old->size, site_for(context, 0), .is_carved = True};

    foreign_free(pool, block.start, heap_ledger.counts_frees ? context : CONTEXT_UNKNOWN);
    foreign_allocate(pool, block);
}

/* A store that may be a birth. With no object, it is none. */
typedef struct {
    IRExpr *object, *condition;
} Birth;

static Birth birth_by_constant(IRSB *out, IRExpr *address, const IRConst *value, IRExpr *guard)
{
    Int offset = value->tag == Ico_U64   ? python_birth_offset(&births, value->Ico.U64, 8)
                 : value->tag == Ico_U32 ? python_birth_offset(&births, value->Ico.U32, 4)
                                         : -1;

    return (Birth){offset < 0 ? NULL : ir_add(out, address, -offset), guard};
}

/* The 1 may have been put in a register earlier, or by Thumb code that could be conditional. A
 * count also falls to 1, so the word must have been 0. */
static Birth birth_by_register(IRSB *out, IRExpr *address, IRExpr *value, IRExpr *guard)
{
    static const UWord not_zero = 1;
    IRExprTag origin = ir_definition(out, out->stmts_used, value)->tag;

    if (typeOfIRExpr(out->tyenv, value) != IR_WORD || (origin != Iex_Get && origin != Iex_ITE) ||
        ir_definition(out, out->stmts_used, address)->tag == Iex_Binop ||
        python_birth_offset(&births, 1, sizeof(UWord)) != 0)
        return (Birth){0};
    IRExpr *old = ir_load(
        out, guard ? ir_choose(out, guard, address, ir_word((UWord)&not_zero)) : address, 0);
    IRExpr *misfit = ir_binary(out, WORD_OP(Or), old, ir_add(out, value, -1));

    return (Birth){address, ir_binary(out, WORD_OP(CmpEQ), misfit, ir_word(0))};
}

/* It comes before the statement is added. */
static Birth birth_by(IRSB *out, const IRStmt *statement)
{
    if (statement->tag != Ist_Store && statement->tag != Ist_StoreG)
        return (Birth){0};
    IRStoreG store = statement->tag == Ist_StoreG ? *statement->Ist.StoreG.details
                                                  : (IRStoreG){.addr = statement->Ist.Store.addr,
                                                               .data = statement->Ist.Store.data};

    return store.data->tag == Iex_Const
               ? birth_by_constant(out, store.addr, store.data->Iex.Const.con, store.guard)
               : birth_by_register(out, store.addr, store.data, store.guard);
}

static void add_helpers(IRSB *out, Array *waiting)
{
    for (size_t i = 0; i < array_size(waiting); i++) {
        const Birth *birth = ARRAY_AT(Birth, waiting, i);

        IR_CALL(out, birth->condition, note_store, birth->object);
    }
    array_truncate(waiting, 0);
}

/* The helper waits until the superblock may end, since the type can be stored after the count. */
IRSB *reused_objects_instrument(Addr code_address, IRSB *original)
{
    if (!pool || !scripts_stacks || !code_range_holds(scripts_stacks->code, code_address))
        return original;
    IRSB *out = deepCopyIRSBExceptStmts(original);
    Array *waiting = NEW_ARRAY(Birth);

    for (Int i = 0; i < original->stmts_used; i++) {
        Birth birth = birth_by(out, original->stmts[i]);

        if (birth.object)
            array_add(waiting, &birth);
        if (original->stmts[i]->tag == Ist_Exit)
            add_helpers(out, waiting);
        addStmtToIRSB(out, original->stmts[i]);
    }
    add_helpers(out, waiting);
    array_delete(waiting);
    return out;
}
