#include "valgrind/track/pointers/pointer_stores.h"

#include "record/track/pointers/moves.h"
#include "record/track/pointers/stale_copies.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/track/locations.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/listener.h"
#include "valgrind/track/pointers/trace_sites.h"

/* Generated code leaves here what a store of any other size than a word is about to write. */
enum { WIDEST_STORE = 32 };
static UChar stored_bytes[WIDEST_STORE] __attribute__((aligned(WIDEST_STORE)));

/* The frame may have taken the pointer out to use it. A register that the superblock writes again
 * can be out of date, but then it is not kept either. */
static UInt registers_with(const Block *block)
{
    const UWord *registers = register_at(running_state, ARCH_FIRST_GENERAL);
    Locations copies = {0};

    for (UInt i = 0; i < ARCH_GENERAL_COUNT; i++)
        copies.bits[IN_REGISTER] |= (UInt)(registers[i] == block->start) << i;
    return locations_packed(copies);
}

static void note_overwritten(const TraceSite *site, const Block *block, TraceId trace, Addr word,
                             Addr old)
{
    FullEvent event = {.event = event_of(NOTE_OVERWRITTEN, trace),
                       .was_of_start = old == block->start};
    Block holder;

    event.detail.frame.copies = registers_with(block);
    if (pointee_of(word, &holder))
        event.detail.word = word_detail(&holder, word);
    else if (*store_entry(word) == ON_STACK)
        event.detail.word.offset = WORD_OF_LOCAL;
    if (site->finds_dangling) {
        FullEvent earlier = held_event_so_far(block);

        if (stale_copy_outlived(&earlier, &event))
            return;
    }
    held_from_memory(block, &event, running_state->tool.top, 0);
}

/* Only a word of an outer frame matters, as in `*result = block`. A function's own locals are
 * examined when its callees return. */
static void change_stack_word(TraceSite *site, Addr word, Addr old, Addr value)
{
    Frame *top = running_state->tool.top;
    Block block;

    if (*store_entry(word) && old != value && word >= top->sp && pointee_of(old, &block) &&
        !block_holds(&block, value) && held_has_slot(&block, word))
        note_overwritten(site, &block, trace_at(site, top), word, old);
    if (word < top->sp || !pointee_of(value, &block)) {
        store_shadow_set(word, 0);
        return;
    }
    store_shadow_set(word, ON_STACK);
    held_note_slot(&block, word);
    if (pointer_listener)
        pointer_listener->slot_filled(value, word);
}

/* `old` matters only if the word has a trace. */
static inline void change_word(TraceSite *site, Addr word, Addr old, Addr value)
{
    Frame *top = running_state->tool.top;
    TraceId had = *store_entry(word);
    Block before;
    Block block;

    if (is_on_running_stack(word, *register_at(running_state, ARCH_SP)) && !frame_is_marker(top)) {
        change_stack_word(site, word, old, value);
        return;
    }
    /* A block's pointer to itself holds nothing, and an arena's free list has many. */
    Bool is_stored = pointee_of(value, &block) && !block_holds(&block, word);
    Bool had_pointer = had && stored_trace(had, old, &before);
    Bool is_removed = had_pointer && !(is_stored && before.start == block.start);
    TraceId trace = is_stored || is_removed ? trace_at(site, top) : 0;
    Addr call = call_in_progress(top);

    site->finds_dangling |= had && !had_pointer;
    if (is_stored)
        listener_tell_store(&block, value, word, !had || old != value || !untagged_for(&block, had),
                            trace);
    if (is_removed)
        listener_tell_store(&before, old, word, -1, trace);
    store_shadow_set(word, !is_stored ? 0
                                      : moves_note_store(&(PointerWord){&block, word, value, call},
                                                         is_removed ? &before : NULL,
                                                         tagged_for(&block, trace)));
    if (is_removed && !moves_note_removal(&(PointerWord){&before, word, old, call}, had))
        note_overwritten(site, &before, trace, word, old);
}

/* The program's store may be about to fault, but a word with an entry is known to be mapped. */
static inline Addr word_if_traced(Addr word)
{
    return *store_entry(word) ? *(const Addr *)word : 0;
}

/* A store to part of a word removes its pointer, unless that still points into the same block, as
 * when only flags in its low bits change. */
static void change_part(TraceSite *site, Addr word, Addr address, UWord size)
{
    Addr old = word_if_traced(word);
    Addr value = old;
    Block block;

    for (Addr at = MAX(word, address); at < MIN(word + sizeof(Addr), address + size); at++)
        ((UChar *)&value)[at - word] = stored_bytes[at - address];
    if (old && !(pointee_of(old, &block) && block_holds(&block, value)))
        change_word(site, word, old, 0);
}

static void before_bytes_store(TraceSite *site, Addr address, UWord size)
{
    for (Addr word = ROUND_DOWN(address, sizeof(Addr)); word < address + size;
         word += sizeof(Addr)) {
        Addr value;

        if (word < address || word + sizeof(Addr) > address + size) {
            change_part(site, word, address, size);
            continue;
        }
        __builtin_memcpy(&value, stored_bytes + (word - address), sizeof value);
        if (*store_entry(word) || value - pointees.low < pointees.length)
            change_word(site, word, word_if_traced(word), value);
    }
}

__attribute__((flatten)) static void before_word_store(TraceSite *site, Addr address, Addr value)
{
    if (LIKELY(IS_WORD_ALIGNED(address))) {
        change_word(site, address, word_if_traced(address), value);
        return;
    }
    __builtin_memcpy(stored_bytes, &value, sizeof value);
    before_bytes_store(site, address, sizeof value);
}

static void after_word_store(TraceSite *site, Addr address, Addr old)
{
    if (IS_WORD_ALIGNED(address))
        change_word(site, address, old, *(const Addr *)address);
}

/* The field of an address that starts at `bit`, as an offset into an array of `count` elements. */
static IRExpr *element_offset(IRSB *out, IRExpr *address, Int bit, SizeT count, SizeT size)
{
    Int shift = bit - __builtin_ctz(size);

    return ir_binary(out, WORD_OP(And),
                     shift ? ir_shift(out, WORD_OP(Shr), address, shift) : address,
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

/* `traces`, made nonzero if a value is in the heap's range. */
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

static IRExpr *needs_helper(IRSB *out, const Access *access, IRExpr *reasons)
{
    if (access->guard)
        reasons = ir_choose(out, access->guard, reasons, ir_word(0));
    return ir_binary(out, WORD_OP(CmpNE), reasons, ir_word(0));
}

#define CALL_HELPER(out, condition, function, access, ...)                                         \
    IR_CALL(out, condition, function,                                                              \
            ir_word((Addr)trace_site(instruction_key((access)->instruction.address))),             \
            __VA_ARGS__)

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

void pointer_stores_before(IRSB *out, const Access *access)
{
    IRExpr *bytes = ir_word((Addr)stored_bytes);
    Int words = access->size / (Int)sizeof(Addr);

    if (is_atomic_word(out, access) && access->original->stmts[access->statement]->tag == Ist_LLSC)
        before_conditional = ir_load(out, access->address, 0);
    if (!access->writes || access->is_on_stack || access->is_atomic || !access->value ||
        access->size > WIDEST_STORE)
        return;
    IRExpr *reasons = traces_at(out, access->address, MAX(words, 1));
    if (typeOfIRExpr(out->tyenv, access->value) == IR_WORD) {
        CALL_HELPER(out, needs_helper(out, access, or_may_point(out, reasons, access->value)),
                    before_word_store, access, access->address, access->value);
        return;
    }
    ir_store(out, bytes, 0, access->value);
    for (Int i = 0; i < words && access->value->tag != Iex_Const; i++)
        reasons = or_may_point(out, reasons, ir_load(out, bytes, i * (Word)sizeof(Addr)));
    CALL_HELPER(out, needs_helper(out, access, reasons), before_bytes_store, access,
                access->address, ir_word(access->size));
}

static void after_byte_copy(IRSB *out, const Access *access)
{
    IRExpr *word = ir_add(out, access->address, 1 - (Word)sizeof(Addr));
    IRExpr *offset = ir_binary(out, WORD_OP(And), word, ir_word(sizeof(Addr) - 1));

    CALL_HELPER(out, ir_binary(out, WORD_OP(CmpEQ), offset, ir_word(0)), after_word_store, access,
                word, ir_word(0));
}

void pointer_stores_after(IRSB *out, const Access *access)
{
    if (access->writes && copies_a_byte(access))
        after_byte_copy(out, access);
    if (!is_atomic_word(out, access))
        return;
    IRExpr *reasons = or_may_point(out, traces_at(out, access->address, 1), access->value);
    CALL_HELPER(out, needs_helper(out, access, reasons), after_word_store, access, access->address,
                access->old ?: before_conditional);
}
