/* A store needs a helper only if it writes what may be a pointer to a block, or if its word has
 * one. The second is asked of the shadow, so the program's own memory is never read: that may be a
 * device's. */
#include "valgrind/track/pointers/pointers.h"

#include "record/track/pointers/pointees.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/pointers/pointer_events.h"

static IRExpr *shift_right(IRSB *out, IRExpr *value, UChar bits)
{
    return ir_binary(out, WORD_OP(Shr), value, IRExpr_Const(IRConst_U8(bits)));
}

/* The field of an address that starts at `bit`, as an offset into an array of `count` elements. */
static IRExpr *element_offset(IRSB *out, IRExpr *address, Int bit, SizeT count, SizeT size)
{
    Int shift = bit - __builtin_ctz(size);

    return ir_binary(out, WORD_OP(And), shift ? shift_right(out, address, shift) : address,
                     ir_word((count - 1) * size));
}

static IRExpr *either(IRSB *out, IRExpr *first, IRExpr *second)
{
    return first ? ir_binary(out, WORD_OP(Or), first, second) : second;
}

/* A word that is not 0 if any of so many words has a trace. */
static IRExpr *traces_at(IRSB *out, IRExpr *address, Int words)
{
    IRExpr *leaf = element_offset(out, address, STORE_LEAF_BITS, STORE_LEAVES, sizeof(Addr));
    IRExpr *offset = element_offset(out, address, __builtin_ctz(sizeof(Addr)),
                                    (1 << STORE_LEAF_BITS) / sizeof(Addr), sizeof(TraceId));
    IRExpr *entry =
        ir_binary(out, WORD_OP(Add), ir_load(out, leaf, (Word)store_shadow.distances), offset);
    Word bytes = words * (Word)sizeof(TraceId);
    IRExpr *traces = NULL;

    for (Word at = 0; at < bytes; at += sizeof(Addr))
        traces = either(out, traces, ir_load(out, entry, (Word)store_shadow.zero_leaf + at));
    return bytes < (Word)sizeof(Addr) ? ir_binary(out, WORD_OP(And), traces, ir_word(~(TraceId)0))
                                      : traces;
}

/* `traces`, or else 1 if a word is in the heap's range. */
static IRExpr *or_may_point(IRSB *out, IRExpr *traces, IRExpr *value)
{
    if (value->tag == Iex_Const)
        return traces;
    IRExpr *offset =
        ir_binary(out, WORD_OP(Sub), value, ir_load(out, ir_word((Addr)&pointees.low), 0));
    IRExpr *is_inside =
        ir_binary(out, IR_BELOW, offset, ir_load(out, ir_word((Addr)&pointees.length), 0));
    return either(out, traces,
                  ir_unary(out, sizeof(Addr) == 8 ? Iop_1Uto64 : Iop_1Uto32, is_inside));
}

static IRExpr *is_due(IRSB *out, const Access *access, IRExpr *reasons)
{
    if (access->guard)
        reasons = ir_choose(out, access->guard, reasons, ir_word(0));
    return ir_binary(out, WORD_OP(CmpNE), reasons, ir_word(0));
}

static IRExpr *site_of(const Access *access)
{
    return ir_word((Addr)trace_site(instruction_key(access->instruction.address)));
}

#define CALL_HELPER(out, condition, function, access, ...)                                         \
    IR_CALL(out, condition, function, site_of(access), __VA_ARGS__)

/* VEX runs "rep movsb" one byte at a time. */
static Bool copies_a_byte(const Access *access)
{
    const UChar *code = (const UChar *)access->instruction.address;

    return ARCH_CALL_PUSHES && access->instruction.length == 2 && code[0] == 0xf3 &&
           code[1] == 0xa4;
}

static Bool is_atomic_word(const IRSB *out, const Access *access)
{
    return access->writes && access->is_atomic && !access->is_on_stack && access->value &&
           typeOfIRExpr(out->tyenv, access->value) == IR_WORD;
}

/* What the store-conditional that is being translated replaces. */
static IRExpr *before_conditional;

static void before_access(IRSB *out, const Access *access)
{
    IRExpr *bytes = ir_word((Addr)pointer_events_bytes);
    Int words = access->size / (Int)sizeof(Addr);

    if (is_atomic_word(out, access) && access->original->stmts[access->statement]->tag == Ist_LLSC)
        before_conditional = ir_load(out, access->address, 0);
    if (!access->writes || access->is_on_stack || access->is_atomic || !access->value ||
        access->size > WIDEST_STORE)
        return;
    IRExpr *reasons = traces_at(out, access->address, MAX(words, 1));
    if (typeOfIRExpr(out->tyenv, access->value) == IR_WORD) {
        CALL_HELPER(out, is_due(out, access, or_may_point(out, reasons, access->value)),
                    pointer_word_store, access, access->address, access->value);
        return;
    }
    ir_store(out, bytes, 0, access->value);
    for (Int i = 0; i < words && access->value->tag != Iex_Const; i++)
        reasons = or_may_point(out, reasons, ir_load(out, bytes, i * (Word)sizeof(Addr)));
    CALL_HELPER(out, is_due(out, access, reasons), pointer_bytes_store, access, access->address,
                ir_word(access->size));
}

static void after_byte_copy(IRSB *out, const Access *access)
{
    IRExpr *word = ir_add(out, access->address, 1 - (Word)sizeof(Addr));
    IRExpr *offset = ir_binary(out, WORD_OP(And), word, ir_word(sizeof(Addr) - 1));

    CALL_HELPER(out, ir_binary(out, WORD_OP(CmpEQ), offset, ir_word(0)), pointer_word_changed,
                access, word, ir_word(0));
}

static void after_access(IRSB *out, const Access *access)
{
    if (access->writes && copies_a_byte(access))
        after_byte_copy(out, access);
    if (!is_atomic_word(out, access))
        return;
    IRExpr *reasons = or_may_point(out, traces_at(out, access->address, 1), access->value);
    CALL_HELPER(out, is_due(out, access, reasons), pointer_word_changed, access, access->address,
                access->old ?: before_conditional);
}

static void at_end(IRSB *out, const IRSB *original, Instruction last)
{
    liveness_note_block(original, last);
    if (original->jumpkind == Ijk_Ret || (!ARCH_CALL_PUSHES && original->next->tag != Iex_Const))
        ir_store(out, ir_word((Addr)&latest_return), 0, ir_word(last.address));
}

const Tracker pointers_tracker = {.start = pointer_events_init,
                                  .before = before_access,
                                  .after = after_access,
                                  .at_end = at_end,
                                  .before_system_write = pointer_events_before_system_write,
                                  .before_syscall = pointer_events_before_syscall,
                                  .memory_moved = store_shadow_move,
                                  .memory_gone = store_shadow_clear};
