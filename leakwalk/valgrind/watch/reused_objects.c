#include "valgrind/watch/reused_objects.h"

#include "record/heap/foreign_ledger.h"
#include "record/python/births.h"
#include "valgrind/platform/ir.h"
#include "valgrind/platform/registers.h"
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
    ContextId plain = shadow_context(running_state->tool.top);
    ContextId context = scripts_context(VG_(get_running_tid)(), plain, NULL);

    if (context == plain)
        return;
    ForeignBlock block = {old->start, old->size, site_for(context, 0), .is_carved = True};

    foreign_free(pool, block.start, heap_ledger.counts_frees ? context : CONTEXT_UNKNOWN);
    foreign_allocate(pool, block);
}

static Int birth_offset(const IRStmt *statement)
{
    if (statement->tag != Ist_Store || statement->Ist.Store.data->tag != Iex_Const)
        return -1;
    const IRConst *value = statement->Ist.Store.data->Iex.Const.con;

    return value->tag == Ico_U64   ? python_birth_offset(&births, value->Ico.U64, 8)
           : value->tag == Ico_U32 ? python_birth_offset(&births, value->Ico.U32, 4)
                                   : -1;
}

/* The helper waits until the superblock may end, since the type can be stored after the count. */
IRSB *reused_objects_instrument(Addr code_address, IRSB *original)
{
    if (!pool || !scripts_stacks || !code_range_holds(scripts_stacks->code, code_address))
        return original;
    IRSB *out = deepCopyIRSBExceptStmts(original);

    for (Int i = 0, done = 0; i <= original->stmts_used; i++) {
        for (; done < i && (i == original->stmts_used || original->stmts[i]->tag == Ist_Exit);
             done++) {
            const IRStmt *earlier = original->stmts[done];
            Int offset = birth_offset(earlier);

            if (offset >= 0)
                IR_CALL(out, NULL, note_store, ir_add(out, earlier->Ist.Store.addr, -offset));
        }
        if (i < original->stmts_used)
            addStmtToIRSB(out, original->stmts[i]);
    }
    return out;
}
