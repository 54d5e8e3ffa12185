/* GC_gc_no rises when marking from the roots is done, and finalizers mark more after that. Both
 * happen in callees of one function, which still holds the allocation lock when it returns: at that
 * moment the marks are final, and no other thread can have begun to clear them.
 *
 * The layout of the marks is private and varies. But the collector exports functions that read
 * them, take no lock and call nothing, and the program's code runs on this same processor: so we
 * call them. */
#include "valgrind/watch/boehm.h"

#include "core/base/text.h"
#include "record/heap/foreign_ledger.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/platform/ir.h"

enum { KIND_POINTER_FREE, KIND_NORMAL, KIND_UNCOLLECTABLE, KIND_POINTER_FREE_UNCOLLECTABLE };

static struct {
    ForeignHeap *heap;
    const CodeObject *object;
    Addr collection_count;
    Addr (*base)(Addr pointer);
    Int (*is_marked)(Addr base);
    Int (*kind_and_size)(Addr base, SizeT *size);
    Addr collecting_sp;
} collector;

static BlockTraits traits_of(Addr start)
{
    Addr base = collector.object->unloaded ? 0 : collector.base(start);
    Int kind = base && collector.kind_and_size ? collector.kind_and_size(base, NULL) : KIND_NORMAL;

    return (BlockTraits){
        .holds_no_pointers = kind == KIND_POINTER_FREE || kind == KIND_POINTER_FREE_UNCOLLECTABLE,
        .is_collectable = kind != KIND_UNCOLLECTABLE && kind != KIND_POINTER_FREE_UNCOLLECTABLE};
}

/* A program that reads the counter has a copy of it, which the library then uses too. */
static Addr counter_in_use(const DebugInfo *library)
{
    Addr own = symbol_named(library, "GC_gc_no").entry;

    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        Addr copy = info == library ? 0 : symbol_named(info, "GC_gc_no").entry;

        if (copy && program_can_read(copy, sizeof(Addr)))
            return copy;
    }
    return own;
}

void boehm_start(ForeignHeap *heap, const DebugInfo *object)
{
    Addr base = symbol_named(object, "GC_base").entry;
    Addr is_marked = symbol_named(object, "GC_is_marked").entry;

    if (!base || !is_marked) {
        VG_(umsg)("Warning: this collector has no GC_base or GC_is_marked, so what it reclaims "
                  "stays in the profile.\n");
        return;
    }
    collector.heap = heap;
    collector.object = object_at(base);
    collector.base = (Addr(*)(Addr))base;
    collector.is_marked = (Int(*)(Addr))is_marked;
    collector.kind_and_size =
        (Int(*)(Addr, SizeT *))symbol_named(object, "GC_get_kind_and_size").entry;
    collector.collection_count = counter_in_use(object);
    heap->traits_of = traits_of;
}

static Bool adds_one(const IRExpr *data)
{
    return data->tag == Iex_Binop && data->Iex.Binop.op == WORD_OP(Add) &&
           data->Iex.Binop.arg2->tag == Iex_Const &&
           ir_constant_value(data->Iex.Binop.arg2->Iex.Const.con) == 1;
}

IRSB *boehm_instrument(Addr code_address, IRSB *original, void (*on_collection)(void))
{
    if (!collector.heap || object_at(code_address) != collector.object)
        return original;

    IRSB *out = deepCopyIRSBExceptStmts(original);
    for (Int i = 0; i < original->stmts_used; i++) {
        IRStmt *statement = original->stmts[i];

        addStmtToIRSB(out, statement);
        if (statement->tag == Ist_Store &&
            adds_one(ir_definition(original, i, statement->Ist.Store.data)))
            IR_CALL(out,
                    ir_binary(out, WORD_OP(CmpEQ), statement->Ist.Store.addr,
                              ir_word(collector.collection_count)),
                    on_collection, NULL);
    }
    return out;
}

void boehm_note_collection(Addr sp)
{
    collector.collecting_sp = sp;
}

static void note_if_reclaimed(const Block *block, void *reclaimed)
{
    Addr base = collector.base(block->start);

    if (!base || !collector.is_marked(base))
        array_add(reclaimed, &block);
}

void boehm_note_return(Addr sp)
{
    if (sp != collector.collecting_sp)
        return;
    Array *reclaimed = NEW_ARRAY(const Block *);
    collector.collecting_sp = 0;
    block_index_each(collector.heap->blocks, note_if_reclaimed, reclaimed);
    for (size_t i = array_size(reclaimed); i-- > 0;)
        heap_free_foreign(collector.heap, *ARRAY_AT(const Block *, reclaimed, i), CONTEXT_UNKNOWN);
    array_delete(reclaimed);
}
