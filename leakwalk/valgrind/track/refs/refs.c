#include "valgrind/track/refs/refs.h"

#include "record/heap/observers.h"
#include "record/track/refs/reference_notes.h"
#include "record/track/refs/references.h"
#include "record/track/refs/side_effects.h"
#include "valgrind/track/refs/store_analysis.h"

/* An instruction that adds to a word. The records stay, since translations point at them. */
typedef struct {
    HashNode node; /* Keyed by its code address. */
    Addr ignored;  /* A word for which generated code calls no helper. */
    UInt traits;
    Int credit; /* Above zero while a fair share of its changes are to counts. */
} AddingStore;

static HashTable adding_stores;
static UWord linked_value; /* What the latest load-linked was about to read. */

/* Between `before` and `after` a store. */
static struct {
    StoreKind kind;
    IRExpr *old;
} pending;

static ContextId find_context(Addr instruction)
{
    if (!running_state)
        return CONTEXT_CUT;
    Frame *top = running_state->tool.top;
    Addr jump = later_tail_call(top);
    CallKey key = instruction_key(instruction);

    if (LIKELY(!jump))
        return instruction ? shadow_find_context(top, &key) : shadow_context(top);
    /* The function between two tail calls can be the very one that takes the reference. */
    CallKey jump_key = instruction_key(jump);
    ContextId context = shadow_find_context(top, &jump_key);
    return instruction ? context_of_calls(context, &key, 1) : context;
}

static void start(void)
{
    static Observer noter = {.before_scan = reference_notes_prepare,
                             .scanned = reference_notes_give};

    references_start(find_context);
    observers_add(&noter);
}

/* A hot loop mostly changes one word, so it pays to ignore a word that is no count. But a count may
 * later take its address, so only an instruction with no credit does that. */
static void on_change(AddingStore *store, Addr word, UWord old, UWord value)
{
    enum { HIGHEST_COUNT = 1 << 29, CREDIT_FOR_A_COUNT = 64, MOST_CREDIT = 4096 };
    WordStatus status = WORD_IS_NO_COUNT;

    if (old == value)
        return;
    if ((old | value) < HIGHEST_COUNT)
        status = references_note_change(
            word, &(CountChange){store->node.key, store->traits, (Int)old, (Int)(value - old)});
    if (status == WORD_IS_FOLLOWED)
        store->credit = MIN(store->credit + CREDIT_FOR_A_COUNT, MOST_CREDIT);
    else if (status == WORD_IS_NO_COUNT && store->credit > 0)
        store->credit--;
    else if (status != WORD_MAY_BE_FOLLOWED)
        store->ignored = word;
}

static void on_other_store(Addr instruction, Addr word, UWord old, UWord value)
{
    enum { NEAR_STACK_POINTER = 1 << 16 };
    AddingStore store = {{instruction}, .traits = 0};

    if (value != references_watched)
        on_change(&store, word, old, value);
    else if (word - *register_at(running_state, ARCH_SP) + VG_STACK_REDZONE_SZB >
             NEAR_STACK_POINTER)
        references_note_store(instruction);
}

static IRExpr *as_word(IRSB *out, IRExpr *value)
{
    IRType type = typeOfIRExpr(out->tyenv, value);
    IROp from_16 = IR_WORD == Ity_I64 ? Iop_16Uto64 : Iop_16Uto32;

    return type == IR_WORD ? value : ir_unary(out, type == Ity_I16 ? from_16 : Iop_32Uto64, value);
}

static Bool can_be_a_count(const Access *access)
{
    IRType type =
        access->value ? typeOfIRExpr(access->original->tyenv, access->value) : Ity_INVALID;

    return (type == Ity_I16 || type == Ity_I32 || type == IR_WORD) && !access->is_on_stack;
}

/* A store that does not happen may have any address. */
static IRExpr *load_old(IRSB *out, const Access *access)
{
    IRType type = typeOfIRExpr(out->tyenv, access->value);
    IRExpr *address = access->guard ? ir_choose(out, access->guard, access->address,
                                                ir_word((UWord)&linked_value))
                                    : access->address;

    return as_word(out, ir_load_as(out, type, address));
}

static void note_effect(Instruction instruction, Effect effect)
{
    side_effects_add(arch_call_address(arch_return_address_for(instruction.address)), effect);
}

static void before(IRSB *out, const Access *access)
{
    pending.kind = STORE_IS_NO_CHANGE;
    if (access->writes && !store_seems_to_local(access))
        note_effect(access->instruction, EFFECT_STORE);
    if (!can_be_a_count(access))
        return;
    if (access->is_atomic && !access->writes) {
        ir_store(out, ir_word((UWord)&linked_value), 0, load_old(out, access));
    } else if (access->is_atomic) {
        pending.kind = STORE_ADDS;
    } else if (access->writes && !store_is_to_local(access)) {
        pending.kind = store_kind(access);
        pending.old = pending.kind == STORE_IS_NO_CHANGE ? NULL : load_old(out, access);
    }
}

static IRExpr *both(IRSB *out, IRExpr *guard, IRExpr *condition)
{
    return guard ? ir_binary(out, Iop_And1, guard, condition) : condition;
}

static void check_sum(IRSB *out, const Access *access, IRExpr *old, IRExpr *value)
{
    AddingStore *store = HASH_NODE(AddingStore, adding_stores, access->instruction.address);
    IRExpr *amount = ir_binary(out, WORD_OP(Sub), value, old);
    IRExpr *is_small = ir_binary(out, IR_AT_MOST, ir_add(out, amount, LARGEST_CHANGE),
                                 ir_word(2 * LARGEST_CHANGE));
    IRExpr *ignored = ir_load(out, ir_word((UWord)&store->ignored), 0);
    IRExpr *is_wanted =
        both(out, is_small, ir_binary(out, WORD_OP(CmpNE), ignored, access->address));

    store->traits = CHANGE_ADDS | (access->is_atomic ? CHANGE_IS_ATOMIC : store_traits(access));
    IR_CALL(out, both(out, access->guard, is_wanted), on_change, ir_word((UWord)store),
            access->address, old, value);
}

/* These are many, so only a change of 1 or -1 counts. Adding 1 to that gives 2 or 0. */
static void check_other_store(IRSB *out, const Access *access, IRExpr *old, IRExpr *value)
{
    IRExpr *one_more = ir_add(out, ir_binary(out, WORD_OP(Sub), value, old), 1);
    IRExpr *is_change =
        ir_binary(out, WORD_OP(CmpEQ), ir_binary(out, WORD_OP(And), one_more, ir_word(~(UWord)2)),
                  ir_word(0));

    if (access->size == sizeof(Addr)) {
        IRExpr *watched = ir_load(out, ir_word((UWord)&references_watched), 0);

        is_change =
            ir_binary(out, Iop_Or1, is_change, ir_binary(out, WORD_OP(CmpEQ), value, watched));
    }
    IR_CALL(out, both(out, access->guard, is_change), on_other_store,
            ir_word(access->instruction.address), access->address, old, value);
}

static void after(IRSB *out, const Access *access)
{
    if (pending.kind == STORE_IS_NO_CHANGE)
        return;
    IRExpr *value = as_word(out, access->value);
    IRExpr *old = !access->is_atomic ? pending.old
                  : access->old      ? as_word(out, access->old)
                                     : ir_load(out, ir_word((UWord)&linked_value), 0);

    if (pending.kind == STORE_ADDS)
        check_sum(out, access, old, value);
    else
        check_other_store(out, access, old, value);
}

static void at_end(IRSB *out, const IRSB *original, Instruction last)
{
    (void)out;
    store_analysis_finish(original);
    if (original->jumpkind == Ijk_Ret)
        note_effect(last, EFFECT_RETURN);
    else if (last.length && ir_is_plain_jump(original->jumpkind) &&
             arch_is_call(last, original->jumpkind) && !arch_call_fetches_address(last))
        note_effect(last, EFFECT_CALL);
}

const Tracker refs_tracker = {start, before, after, .at_end = at_end};
