#include "valgrind/track/paths.h"

#include "core/base/containers.h"
#include "valgrind/arch/lifting.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/statements.h"
#include "valgrind/platform/registers.h"
#include "valgrind/stacks/stubs.h"
#include "valgrind/track/ir_helpers.h"

Addr paths_latest_return;

static Bool is_on;
static HashTable starts;

typedef struct {
    HashNode node; /* Keyed by the jump. */
    Array *targets;
} Switch;

static HashTable switches;

/* The records stay, since translations point at them. */
typedef struct {
    HashNode node; /* Keyed by an indirect call or jump. */
    Addr target;
} LatestTarget;

static HashTable latest_targets;

/* The latest targets of indirect jumps, each plus its jump. Only a new one needs a helper. */
enum { RECENT_JUMPS = 4096 };
static Addr recent_jumps[RECENT_JUMPS];

void paths_start(void)
{
    is_on = True;
    statements_keep();
}

Addr paths_past_exit(const IRSB *block, Int exit)
{
    for (Int i = exit + 1; i < block->stmts_used; i++) {
        if (block->stmts[i]->tag == Ist_IMark)
            return block->stmts[i]->Ist.IMark.addr + block->stmts[i]->Ist.IMark.delta;
    }
    return block->next->tag == Iex_Const ? ir_constant_value(block->next->Iex.Const.con) : 0;
}

/* An instruction that repeats itself would push all else out of the path. */
Bool paths_record_exit(const IRSB *block, Int exit, Addr instruction)
{
    Addr taken = ir_constant_value(block->stmts[exit]->Ist.Exit.dst);
    Addr past = paths_past_exit(block, exit);

    return block->stmts[exit]->Ist.Exit.jk == Ijk_Boring && instruction && taken != past &&
           taken != instruction && past != instruction && arch_has_fixed_exits(instruction);
}

Bool paths_record_switch(Addr jump)
{
    return function_at(jump).name && !stub_around(jump).end;
}

static void store_step(IRSB *out, IRExpr *top, IRExpr *shifted, ULong step)
{
    ir_store(out, top, offsetof(Frame, branches),
             ir_binary(out, Iop_Xor64, shifted, IRExpr_Const(IRConst_U64(step))));
}

/* VEX cannot shift 64 bits in line on a 32-bit host, but it can add them. */
static IRExpr *shifted_by_a_step(IRSB *out, IRExpr *branches)
{
    if (sizeof(Addr) == 8)
        return ir_shift(out, Iop_Shl64, branches, PATH_BITS_OF_A_STEP);
    for (Int i = 0; i < PATH_BITS_OF_A_STEP; i++)
        branches = ir_binary(out, Iop_Add64, branches, branches);
    return branches;
}

void paths_add_exit(IRSB *out, const IRSB *original, Int exit, Instruction instruction)
{
    IRStmt *statement = original->stmts[exit];

    if (!is_on || !paths_record_exit(original, exit, instruction.address)) {
        addStmtToIRSB(out, statement);
        return;
    }
    IRExpr *top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *shifted = shifted_by_a_step(
        out, ir_load_as(out, Ity_I64, ir_add(out, top, offsetof(Frame, branches))));

    store_step(out, top, shifted,
               path_step(instruction.address, ir_constant_value(statement->Ist.Exit.dst)));
    addStmtToIRSB(out, statement);
    store_step(out, top, shifted, path_step(instruction.address, paths_past_exit(original, exit)));
    /* On ARM a superblock goes on past a branch, so none need start there. */
    for (Int i = exit + 1; i < original->stmts_used; i++) {
        if (original->stmts[i]->tag == Ist_IMark) {
            hash_number(&starts, paths_past_exit(original, exit), NULL);
            break;
        }
    }
}

static Addr *recent_jump(Addr sum)
{
    return &recent_jumps[sum % RECENT_JUMPS];
}

static void note_target(Addr jump, Addr target)
{
    enum { LARGEST_UNNAMED = 1 << 15 };
    Function function = function_at(jump);

    *recent_jump(jump + target) = jump + target;
    if (function.name
            ? !function_holds(function, target) || target == function.entry
            : target - jump + LARGEST_UNNAMED > 2 * LARGEST_UNNAMED || arch_follows_call(target))
        return;
    Switch *found = HASH_NODE(Switch, switches, jump);

    found->targets = found->targets ?: NEW_ARRAY(Addr);
    for (SizeT i = 0; i < array_size(found->targets); i++) {
        if (*ARRAY_AT(Addr, found->targets, i) == target)
            return;
    }
    array_add(found->targets, &target);
}

static void watch_targets(IRSB *out, Addr jump, IRExpr *target)
{
    IRExpr *sum = ir_add(out, target, (Word)jump);
    IRExpr *offset =
        ir_shift(out, WORD_OP(Shl), ir_binary(out, WORD_OP(And), sum, ir_word(RECENT_JUMPS - 1)),
                 __builtin_ctz(sizeof(Addr)));
    IRExpr *is_new = ir_binary(out, WORD_OP(CmpNE), ir_load(out, offset, (Word)recent_jumps), sum);

    IR_CALL(out, is_new, note_target, ir_word(jump), target);
}

/* A jump out of the function is a tail call, and no step. */
static void add_switch_step(IRSB *out, Function function, IRExpr *target)
{
    IRExpr *top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *branches = ir_load_as(out, Ity_I64, ir_add(out, top, offsetof(Frame, branches)));
    IRExpr *inside = ir_add(out, target, -(Word)(function.entry + 1));
    IRExpr *step = sizeof(Addr) == 8 ? target : ir_unary(out, Iop_32Uto64, target);

    ir_store(out, top, offsetof(Frame, branches),
             ir_choose(out, ir_binary(out, IR_BELOW, inside, ir_word(function.size - 1)),
                       ir_binary(out, Iop_Xor64, shifted_by_a_step(out, branches), step),
                       branches));
}

void paths_add_end(IRSB *out, const IRSB *original, Instruction last)
{
    Bool is_indirect = original->next->tag != Iex_Const;

    if (!is_on)
        return;
    hash_number(&starts, ir_start_address(original), NULL);
    if (original->jumpkind == Ijk_Ret || (!ARCH_CALL_PUSHES && is_indirect))
        ir_store(out, ir_word((Addr)&paths_latest_return), 0, ir_word(last.address));
    if (!last.length || !ir_is_plain_jump(original->jumpkind))
        return;
    Bool is_call = arch_is_call(last, original->jumpkind);

    if (is_call)
        ir_store(out, ir_get(out, TOOL_REGISTER(top)), sizeof(Frame) + offsetof(Frame, branches),
                 IRExpr_Const(IRConst_U64(0)));
    if (!is_indirect || original->jumpkind == Ijk_Ret || stub_around(last.address).end)
        return;
    ir_store(out, ir_word((Addr)&HASH_NODE(LatestTarget, latest_targets, last.address)->target), 0,
             original->next);
    if (is_call)
        return;
    watch_targets(out, last.address, original->next);
    if (paths_record_switch(last.address))
        add_switch_step(out, function_at(last.address), original->next);
}

Addr paths_latest_target(Addr instruction)
{
    const LatestTarget *found = hash_find(&latest_targets, instruction);

    return found ? found->target : 0;
}

const Array *paths_targets_of(Addr jump)
{
    const Switch *found = hash_find(&switches, jump);

    return found ? found->targets : NULL;
}

Bool paths_have_reached(Addr address)
{
    return hash_find(&starts, address) != NULL;
}
