#include "valgrind/track/code_blocks.h"

#include "core/model/symbol_names.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/stubs.h"
#include "valgrind/track/ir_helpers.h"
#include "valgrind/track/lifter.h"
#include "valgrind/track/paths.h"

static UInt add_op(CodeBlock *block, Op op)
{
    op.instruction = block->last;
    array_add(block->ops, &op);
    return op.result;
}

static UInt temporary_of(CodeBlock *block, const IRExpr *atom)
{
    if (atom->tag == Iex_RdTmp)
        return atom->Iex.RdTmp.tmp + 1;
    if (atom->tag != Iex_Const || typeOfIRConst(atom->Iex.Const.con) != IR_WORD)
        return 0;
    return add_op(block, (Op){OP_CONSTANT, block->temporaries++,
                              .number = (Word)ir_constant_value(atom->Iex.Const.con)});
}

static Bool is_wider_than_word(const IRSB *code, const IRExpr *value)
{
    IRType type = typeOfIRExpr(code->tyenv, value);

    return type != Ity_I1 && sizeofIRType(type) > (Int)sizeof(Addr);
}

/* Only what can carry a pointer on is kept. Compilers move pairs of them through vectors. */
static void read_value(CodeBlock *block, const IRSB *code, UInt result, const IRExpr *value)
{
    if (value->tag == Iex_Get) {
        add_op(block, (Op){OP_GET, result, .number = value->Iex.Get.offset});
    } else if (value->tag == Iex_Load) {
        add_op(block, (Op){OP_LOAD, result, temporary_of(block, value->Iex.Load.addr),
                           .number = sizeofIRType(value->Iex.Load.ty)});
    } else if (value->tag == Iex_RdTmp || value->tag == Iex_Const) {
        add_op(block, (Op){OP_OFFSET, result, .first = temporary_of(block, value)});
    } else if (value->tag == Iex_ITE) {
        add_op(block, (Op){OP_EITHER, result, temporary_of(block, value->Iex.ITE.iftrue),
                           temporary_of(block, value->Iex.ITE.iffalse), .number = 0});
    } else if (ir_is_offset(value)) {
        Word offset = (Word)ir_constant_value(value->Iex.Binop.arg2->Iex.Const.con);

        add_op(block, (Op){OP_OFFSET, result, temporary_of(block, value->Iex.Binop.arg1),
                           .number = value->Iex.Binop.op == WORD_OP(Add) ? offset : -offset});
    } else if (value->tag == Iex_Binop &&
               (value->Iex.Binop.op == WORD_OP(Add) || is_wider_than_word(code, value))) {
        add_op(block, (Op){value->Iex.Binop.op == WORD_OP(Add) ? OP_SUM : OP_EITHER, result,
                           temporary_of(block, value->Iex.Binop.arg1),
                           temporary_of(block, value->Iex.Binop.arg2), .number = 0});
    } else if (value->tag == Iex_Unop &&
               (is_wider_than_word(code, value) || is_wider_than_word(code, value->Iex.Unop.arg))) {
        add_op(block, (Op){OP_EITHER, result, .first = temporary_of(block, value->Iex.Unop.arg)});
    }
}

static void read_store(CodeBlock *block, const IRSB *code, const IRExpr *address, IRExpr *value)
{
    add_op(block, (Op){OP_STORE, 0, temporary_of(block, address), temporary_of(block, value),
                       .number = sizeofIRType(typeOfIRExpr(code->tyenv, value))});
}

static void read_statement(CodeBlock *block, const IRSB *code, const IRStmt *statement)
{
    if (statement->tag == Ist_IMark) {
        block->last = statement->Ist.IMark.addr + statement->Ist.IMark.delta;
        block->end = block->last + statement->Ist.IMark.len;
        array_add(block->instructions, &block->last);
    } else if (statement->tag == Ist_WrTmp) {
        read_value(block, code, statement->Ist.WrTmp.tmp + 1, statement->Ist.WrTmp.data);
    } else if (statement->tag == Ist_Put && statement->Ist.Put.offset != ARCH_IP) {
        add_op(block, (Op){OP_PUT, 0, temporary_of(block, statement->Ist.Put.data),
                           .number = statement->Ist.Put.offset});
    } else if (statement->tag == Ist_Store) {
        read_store(block, code, statement->Ist.Store.addr, statement->Ist.Store.data);
    } else if (statement->tag == Ist_StoreG) {
        read_store(block, code, statement->Ist.StoreG.details->addr,
                   statement->Ist.StoreG.details->data);
    } else if (statement->tag == Ist_CAS) {
        read_store(block, code, statement->Ist.CAS.details->addr,
                   statement->Ist.CAS.details->dataLo);
    }
}

/* A condition is widened and narrowed on its way to the exit. */
static void read_condition(CodeBlock *block, const IRSB *code, Int exit)
{
    const IRExpr *test = ir_definition(code, exit, code->stmts[exit]->Ist.Exit.guard);
    Bool is_negated = False;

    for (; test->tag == Iex_Unop; test = ir_definition(code, exit, test->Iex.Unop.arg))
        is_negated ^= test->Iex.Unop.op == Iop_Not1;
    Bool is_equal = ir_has_constant(test, WORD_OP(CmpEQ));

    if ((is_equal || ir_has_constant(test, WORD_OP(CmpNE))) &&
        !ir_constant_value(test->Iex.Binop.arg2->Iex.Const.con)) {
        block->tested = temporary_of(block, test->Iex.Binop.arg1);
        block->if_zero = is_equal != is_negated ? block->taken : paths_past_exit(code, exit);
    }
}

static void read_end(CodeBlock *block, const IRSB *code)
{
    Instruction last = {block->last, block->end - block->last};

    block->target = temporary_of(block, code->next);
    if (code->jumpkind == Ijk_NoDecode || !last.length)
        return;
    if (ir_is_plain_jump(code->jumpkind) && arch_is_call(last, code->jumpkind)) {
        block->how = ENDS_IN_CALL;
        block->next = block->end;
    } else if (code->next->tag == Iex_Const) {
        block->next = ir_constant_value(code->next->Iex.Const.con);
    } else {
        block->how = code->jumpkind == Ijk_Ret ? ENDS_IN_RETURN : ENDS_IN_INDIRECT_JUMP;
    }
}

static void read_block(const IRSB *code, void *data)
{
    CodeBlock *block = data;

    block->temporaries = code->tyenv->types_used + 1;
    for (Int i = 0; i < code->stmts_used; i++) {
        const IRStmt *statement = code->stmts[i];

        read_statement(block, code, statement);
        if (statement->tag == Ist_IMark)
            block->taken = block->tested = 0; /* That exit only skipped its instruction. */
        if (statement->tag != Ist_Exit || statement->Ist.Exit.jk != Ijk_Boring)
            continue;
        block->taken = ir_constant_value(statement->Ist.Exit.dst);
        block->is_recorded = paths_record_exit(code, i, block->last);
        read_condition(block, code, i);
        /* What follows may be more rounds of a loop, which VEX has unrolled. */
        if (block->is_recorded && (block->next = paths_past_exit(code, i)))
            return;
    }
    read_end(block, code);
}

const CodeBlock *code_block_at(Addr address)
{
    static HashTable blocks;
    const CodeObject *object = object_at(address);

    if (!object)
        return NULL;
    CodeBlock *block = HASH_NODE(CodeBlock, blocks, address);

    if (block->object != object) {
        array_delete(block->instructions);
        array_delete(block->ops);
        *block = (CodeBlock){{address}, object, NEW_ARRAY(Addr), .ops = NEW_ARRAY(Op)};
        lifter_read(address, read_block, block);
    }
    return block->end > address ? block : NULL;
}

Addr code_successor(const CodeBlock *block, UInt number)
{
    if (block->taken && !number--)
        return block->taken;
    if (block->how != ENDS_IN_INDIRECT_JUMP)
        return number ? 0 : block->next;
    const Array *targets = paths_targets_of(block->last);

    return number < array_size(targets) ? *ARRAY_AT(Addr, targets, number) : 0;
}

Bool code_is_switch(const CodeBlock *block)
{
    return block->how == ENDS_IN_INDIRECT_JUMP && paths_targets_of(block->last);
}

/* A long run of instructions is cut at other places when it is translated. */
Bool code_may_have_gone(const CodeBlock *from, Addr to)
{
    return paths_have_reached(to) ||
           (to == from->end && !from->is_recorded && from->how != ENDS_IN_CALL);
}

Bool code_leaves_function(const CodeBlock *from, Addr to)
{
    Function function = function_at(from->last);

    if (function.name && function_holds(function, to))
        return False;
    Function other = function_at(to);

    if (function.name && from->how == ENDS_IN_CALL)
        return True;
    if (function.name && other.name)
        return !symbols_are_one_function(function.name, other.name) ||
               (other.entry == to && !VG_(strstr)(other.name, ".cold"));
    return other.entry == to || stub_around(to).end;
}

static void add_block(Array *blocks, HashTable *seen, Addr address)
{
    bool is_new = false;

    hash_number(seen, address, &is_new);
    const CodeBlock *block = is_new ? code_block_at(address) : NULL;

    if (block)
        array_add(blocks, &block);
}

Array *code_blocks_from(Arena *arena, Addr first, Addr second)
{
    Array *blocks = NEW_ARRAY_IN(arena, const CodeBlock *);
    HashTable seen = {.arena = arena};

    add_block(blocks, &seen, first);
    add_block(blocks, &seen, second);
    for (SizeT done = 0; done < array_size(blocks) && array_size(blocks) < CODE_MOST_BLOCKS;
         done++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, blocks, done);
        Addr to;

        for (UInt i = 0; (to = code_successor(block, i)); i++) {
            if (!code_leaves_function(block, to))
                add_block(blocks, &seen, to);
        }
    }
    return blocks;
}

Bool code_leads_to(Addr from, Addr to)
{
    Arena arena = {0};
    const Array *blocks = code_blocks_from(&arena, from, 0);
    Bool is_found = False;

    for (SizeT i = 0; i < array_size(blocks); i++)
        is_found |= code_block_holds(*ARRAY_AT(const CodeBlock *, blocks, i), to);
    arena_clear(&arena);
    return is_found;
}

/* All of them, if it goes on to another function. */
static UInt registers_written(const CodeBlock *block)
{
    UInt written = 0;

    if (block->how == ENDS_IN_CALL || block->how == ENDS_IN_INDIRECT_JUMP ||
        (block->next && code_leaves_function(block, block->next)) ||
        (block->taken && code_leaves_function(block, block->taken)))
        return ~0U;
    for (SizeT i = 0; i < array_size(block->ops); i++) {
        const Op *op = ARRAY_AT(Op, block->ops, i);
        UWord number = (op->number - ARCH_FIRST_GENERAL) / sizeof(Addr);

        written |= op->kind == OP_PUT && number < ARCH_GENERAL_COUNT ? 1U << number : 0;
    }
    return written;
}

static UInt read_preserved_by(Addr function)
{
    enum { LARGEST_LEAF = 400 };
    SizeT size = function_at(function).size;

    if (!size || size > LARGEST_LEAF)
        return ARCH_PRESERVED_MASK;
    Arena arena = {0};
    const Array *blocks = code_blocks_from(&arena, function, 0);
    UInt written = array_size(blocks) ? 0 : ~0U;

    for (SizeT i = 0; i < array_size(blocks); i++)
        written |= registers_written(*ARRAY_AT(const CodeBlock *, blocks, i));
    arena_clear(&arena);
    return ARCH_PRESERVED_MASK | ~written;
}

UInt code_preserved_by(Addr function)
{
    CodeBlock *entry = (CodeBlock *)code_block_at(function);

    if (entry && !entry->preserved)
        entry->preserved = read_preserved_by(function);
    return entry ? entry->preserved : ARCH_PRESERVED_MASK;
}
