#include "valgrind/track/refs/balances.h"

#include "record/heap/observers.h"
#include "record/process/memory.h"
#include "record/track/pointers/pointees.h"
#include "record/track/refs/followed_blocks.h"
#include "record/track/refs/references.h"
#include "valgrind/code/functions.h"
#include "valgrind/stacks/stubs.h"
#include "valgrind/track/arguments.h"
#include "valgrind/track/paths.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/listener.h"
#include "valgrind/track/pointers/trace_sites.h"
#include "valgrind/track/refs/debtors.h"
#include "valgrind/track/refs/earlier_events.h"
#include "valgrind/track/refs/emptied_blocks.h"
#include "valgrind/track/refs/holder_calls.h"
#include "valgrind/track/refs/last_calls.h"

typedef struct Balance {
    struct Balance *next_of_call, *next_of_block;
    Activation *activation;
    Followed *followed;
    Int changes, stores;
    UInt arguments, began;
    Addr since;
    Gain gain;
    Addr slot; /* The outermost word of a stack that was given the pointer. */
    TraceId removal;
    Bool has_released, is_unsure;
    const Outcome *passed_to, *got_from;
} Balance;

/* Most calls that are given a block only read it. A function that has often done no more has its
 * arguments looked at no longer. The records stay, since translations point at them. */
typedef struct {
    HashNode node;  /* Keyed by its entry. */
    UWord readings; /* Above ENOUGH_READINGS once it has done more. */
    HolderUse holder_use;
} Callee;

enum { ENOUGH_READINGS = 100 };
static CachedTable callees;

static Balance *unused_balances;

static void delete_first_balance(Activation *activation)
{
    Balance *balance = activation->balances;
    Balance **link = &balance->followed->balances;

    while (*link != balance)
        link = &(*link)->next_of_block;
    *link = balance->next_of_block;
    activation->balances = balance->next_of_call;
    followed_discard(balance->followed);
    balance->next_of_call = unused_balances;
    unused_balances = balance;
}

/* `place` is the instruction that has to do with the block, or 0. */
static Balance *balance_in(Activation *activation, Followed *followed, Addr place)
{
    Balance *balance = followed->balances;

    while (balance && balance->activation != activation)
        balance = balance->next_of_block;
    if (!balance) {
        balance = unused_balances ?: NEW(Balance);
        unused_balances = balance->next_of_call;
        *balance = (Balance){activation->balances, followed->balances, activation, followed,
                             .began = followed->events - 1};
        activation->balances = followed->balances = balance;
    }
    balance->since = balance->since ?: place;
    balance->gain.last_use = place ?: balance->gain.last_use;
    return balance;
}

/* NULL if the block is followed no further. */
static Balance *balance_for_event(Frame *frame, Followed *followed, Addr place)
{
    Activation *activation = activation_for(frame, frame->target);

    if (!activation)
        followed_end(followed, False);
    return activation && followed_note_event(followed) ? balance_in(activation, followed, place)
                                                       : NULL;
}

static Frame *running_top(void)
{
    return recorder_top(VG_(get_running_tid)());
}

/* Our own malloc and free have a frame that is of no interest, unless a tail call led to them. */
static Balance *balance_of_allocators_caller(const Block *block, Followed *followed)
{
    Frame *top = running_top();

    if (block->foreign_number || frame_is_sentinel(top) || top->context & FRAME_LEFT)
        return balance_for_event(top, followed, 0);
    return balance_for_event(top - 1, followed, call_before(top->return_address));
}

static void on_birth(const Block *block)
{
    turnover.births++;
    Followed *followed = followed_from_birth(block);
    Balance *balance = followed ? balance_of_allocators_caller(block, followed) : NULL;

    if (!balance)
        return;
    balance->changes++;
    if (balance->since)
        balance->gain =
            (Gain){running_top()->return_address, locations_packed((Locations){{RESULT_BIT}}), 0};
}

static void on_death(const Block *block)
{
    Followed *followed = followed_block(block);
    Balance *balance = followed ? balance_of_allocators_caller(block, followed) : NULL;

    turnover.deaths++;
    if (balance) {
        emptied_blocks_note_free(followed);
        balance->changes -= followed->count;
        balance->has_released |= followed->counter != 0;
        followed_end(followed, followed->count <= 1);
    }
}

static void on_resize(const Block *old, size_t size)
{
    (void)size;
    on_death(old);
}

/* A length can change before the count does. The count is mostly nearer to the block's start. */
static Bool is_better_count(const Followed *followed, const Counter *counter, Int old)
{
    const Counter *present = followed->counter ? counter_by_id(followed->counter) : NULL;

    if (!old || (counter->starts_at_zero && !counter_is_count(counter)))
        return False;
    return !present || (old == 1 && !counter_is_count(present) &&
                        (counter_is_count(counter) || present->is_rejected ||
                         counter->offset < present->offset));
}

static void change_counter(Followed *followed, const Counter *counter)
{
    for (Balance *balance = followed->balances; balance && followed->counter;
         balance = balance->next_of_block)
        balance->changes = MIN(MAX(balance->changes, 0), 1);
    if (followed->counter)
        followed_restart(followed, False);
    followed->counter = counter->id;
}

/* A free list has kept a dead block, and it is in use again. The calls in progress have not been
 * told of its first reference. */
static void start_again(Followed *followed)
{
    for (Balance *balance = followed->balances; balance; balance = balance->next_of_block)
        balance->is_unsure = True;
    followed_restart(followed, True);
}

/* The first word that changes from 1 is taken for the count. One that starts at 0 gets to 1 by the
 * reference that came with the block. */
static void on_change(const Block *block, const Counter *counter, const CountChange *change)
{
    Followed *followed = followed_block(block);

    if (!followed)
        return;
    if (followed->counter != counter->id && is_better_count(followed, counter, change->old))
        change_counter(followed, counter);
    if (followed->counter != counter->id)
        return;
    if (!followed->count && change->old == 1)
        start_again(followed);
    if (change->old != followed->count) {
        followed_end(followed, !followed->count);
        return;
    }
    Balance *balance = balance_for_event(running_top(), followed, change->instruction);
    if (balance) {
        followed->count += change->amount;
        followed->is_handle_known = True;
        balance->changes += change->amount;
        balance->has_released |= change->amount < 0;
    }
}

static Balance *balance_of_pointer(Addr pointer)
{
    Followed *followed = followed_with_handle(pointer);

    return followed ? balance_for_event(running_top(), followed, 0) : NULL;
}

/* An intrusive list points inside its members, twice at each. Being on it counts as one store. */
static Balance *balance_of_link(const Block *block, Addr pointer, Int amount)
{
    Followed *followed =
        pointer != block->start && IS_WORD_ALIGNED(pointer) ? followed_block(block) : NULL;

    return followed && followed_note_link(followed, pointer, amount)
               ? balance_for_event(running_top(), followed, 0)
               : NULL;
}

static void on_store(const Block *block, Addr pointer, Addr word, Int amount, TraceId trace)
{
    Balance *balance = balance_of_pointer(pointer) ?: balance_of_link(block, pointer, amount);

    if (balance) {
        if (amount > 0)
            earlier_events_note_store(balance->followed, trace);
        /* It may also put its argument next to a stale copy, and overwrite that. But a word that it
         * has only just stored is not stale: memcpy writes some twice. */
        balance->is_unsure |= (!amount && balance->stores <= 0) ||
                              (balance->arguments && amount * balance->stores < 0);
        balance->is_unsure |= amount > 0 && !balance->followed->count;
        balance->stores += amount;
        balance->followed->stored += amount;
        balance->removal = amount < 0 ? trace : balance->removal;
        if (amount > 0) {
            balance->followed->last_stored = balance->followed->events;
            balance->followed->stored_at = word;
        }
    }
}

static void on_slot_filled(Addr pointer, Addr word)
{
    Balance *balance = balance_of_pointer(pointer);

    if (balance) {
        balance->slot = MAX(balance->slot, word);
        balance->followed->last_stored = balance->followed->events;
    }
}

static void note_argument(Frame *top, Addr function, Addr value, UInt number)
{
    Followed *followed = followed_with_handle(value);
    Balance *balance =
        followed && activation_for(top, function) ? balance_for_event(top, followed, 0) : NULL;

    if (balance) {
        balance->arguments |= 1U << number;
        followed->is_handle_known = True;
    }
}

static inline void look_at_argument(Frame *top, Callee *callee, Addr value, UInt number)
{
    if (first_argument_bits(2) >> number & 1 && holder_calls_are_wanted(&callee->holder_use))
        holder_calls_look_through(top, callee->node.key, &callee->holder_use, number, value);
    if (value - pointees.low < pointees.length && followed_may_have_handle(value))
        note_argument(top, callee->node.key, value, number);
}

static void on_entry(Callee *callee)
{
    Frame *top = running_state->tool.top;
    Addr sp = *register_at(running_state, ARCH_SP) + ARCH_CALL_BYTES;

    if (top->sp != sp &&
        !(frame_is_watched(top, sp) && activations_follow_tail_call(top, callee->node.key)))
        return;
#pragma GCC unroll 8
    for (UInt i = 0; i < REGISTER_ARGUMENTS; i++)
        look_at_argument(top, callee, *register_at(running_state, argument_registers[i]), i);
    /* Only the caller's frame is sure to be there. */
    Addr end = frame_is_sentinel(top - 1)
                   ? sp
                   : MIN(sp + (ARGUMENTS - REGISTER_ARGUMENTS) * sizeof(Addr), top[-1].sp);
    for (const Addr *word = (const Addr *)sp; (Addr)word < end; word++)
        look_at_argument(top, callee, *word, REGISTER_ARGUMENTS + word - (const Addr *)sp);
}

/* An allocator may put a header before what it returns. Its own pointers to that hold nothing. */
static void find_handle(Balance *balance)
{
    Followed *followed = balance->followed;
    Addr result = *register_at(running_state, ARCH_RESULT);

    if (followed->handle && !followed->is_handle_known && balance->changes > 0 &&
        result > followed->handle && IS_WORD_ALIGNED(result) &&
        result + sizeof(Addr) - followed->start <= followed->size &&
        (!balance->stores || memory_word(result) == 1)) {
        followed_move_handle(followed, result);
        balance->stores = 0;
    }
}

static UInt results_with(const Balance *balance, Addr sp)
{
    const UWord *registers = register_at(running_state, ARCH_FIRST_GENERAL);
    Addr handle = balance->followed->handle;
    UInt results = 0;

    if (!handle)
        return 0;
    for (UInt left = ARCH_RESULT_MASK; left; left &= left - 1)
        results |= registers[__builtin_ctz(left)] == handle ? left & -left : 0;
    if (balance->slot >= sp && *(const Addr *)balance->slot == handle)
        results |= RESULT_IN_SLOT;
    return results;
}

static int8_t clamped(Int sum)
{
    return (int8_t)MAX(MIN(sum, INT8_MAX), INT8_MIN);
}

static const Outcome *note_outcome(const Balance *balance, const Frame *frame, UInt results)
{
    const Activation *activation = balance->activation;
    Bool has_removed = balance->stores < 0 && balance->removal;
    OutcomeKey key = {activation->function,
                      frame->return_address,
                      balance->since,
                      activation->path.end,
                      has_removed ? trace_call(balance->removal)->address : 0,
                      (uint16_t)activation->path.branches,
                      balance->arguments,
                      results,
                      0,
                      clamped(balance->changes),
                      clamped(balance->stores),
                      balance->is_unsure};
    bool is_new;
    Outcome *outcome = outcome_like(&key, &is_new);

    if (is_new) {
        outcome->caller = trace_of_caller(frame);
        outcome->removal = balance->removal;
        outcome->branches = activation->path.branches;
        outcome->gain = balance->gain;
        outcome->is_tail_called = activation->entered_by != 0;
        if (balance->changes > 0)
            outcome->left_in =
                locations_packed(held_copies_in_caller(balance->followed->handle, activation->sp));
        outcome->has_released = balance->has_released;
        outcome->passed_to = balance->passed_to;
        outcome->got_from = balance->got_from;
    }
    if (outcome) {
        outcome->has_only_freed |= turnover.deaths != activation->at_start.deaths &&
                                   turnover.births == activation->at_start.births;
        followed_note_outcome(balance->followed, outcome, balance->began);
    } else if (balance->followed->handle) {
        followed_end(balance->followed, False);
    }
    return outcome;
}

static void add_to_caller(Balance *to, const Balance *from, const Outcome *outcome)
{
    if (to->changes <= 0 && from->changes > 0 && !from->activation->before_tail_call)
        to->gain = (Gain){outcome->key.return_address, outcome->left_in, to->gain.last_use};
    to->changes += from->changes;
    to->stores += from->stores;
    to->has_released |= from->has_released;
    to->is_unsure |= from->is_unsure;
    to->began = MIN(to->began, from->began);
    if (from->stores < 0 && from->changes > from->stores)
        to->removal = from->removal;
    if (outcome->key.results & RESULT_IN_SLOT)
        to->slot = MAX(to->slot, from->slot);
    if (outcome->key.results)
        to->got_from = outcome;
    if (from->arguments & to->arguments)
        to->passed_to = to->passed_to ?: outcome;
}

static void note_reading(Addr function, Bool has_only_read)
{
    Callee *callee = CACHED_NODE(Callee, callees, function);

    if (!has_only_read)
        callee->readings = ENOUGH_READINGS + 1;
    else if (callee->readings < ENOUGH_READINGS)
        callee->readings++;
}

static void close_balance(Balance *balance, Frame *frame)
{
    Followed *followed = balance->followed;
    Activation *activation = balance->activation;
    Activation *caller = activation->before_tail_call;

    if (!followed->is_freed && !(followed->handle && followed_note_event(followed)))
        return;
    find_handle(balance);
    const Outcome *outcome = note_outcome(balance, frame, results_with(balance, activation->sp));
    Addr place = caller ? caller->path.end : call_before(frame->return_address);
    /* A caller that knows nothing of the block is drawn in only by a change to its balance. */
    Bool matters = balance->changes || balance->stores || balance->is_unsure;

    note_reading(activation->function, !matters && turnover.deaths == activation->at_start.deaths);
    if (!outcome || (!matters && !balance->next_of_block))
        return;
    caller = caller
                 ?: matters ? activation_for(frame - 1, frame[-1].target)
                            : activation_in(frame - 1);
    if (caller && (matters || balance->next_of_block->activation == caller))
        add_to_caller(balance_in(caller, followed, place), balance, outcome);
}

static void end_activation(Activation *activation, Frame *frame)
{
    for (; activation->balances; delete_first_balance(activation)) {
        if (frame)
            close_balance(activation->balances, frame);
    }
    holder_calls_end(activation, frame);
}

/* Code is translated as it is first reached, so without a symbol the top frame tells. */
static Bool starts_function(Addr address)
{
    return (is_function_entry(address) || running_top()->target == address) &&
           !stub_around(address).end;
}

static void at_start(IRSB *out, Addr address)
{
    if (!starts_function(address))
        return;
    Callee *callee = CACHED_NODE(Callee, callees, address);
    IRExpr *readings = ir_load(out, ir_word((Addr)&callee->readings), 0);

    IR_CALL(out, ir_binary(out, WORD_OP(CmpNE), readings, ir_word(ENOUGH_READINGS)), on_entry,
            ir_word((Addr)callee));
}

static void start(void)
{
    static Observer observer = {
        .born = on_birth, .dying = on_death, .resizing = on_resize, .explain = debtors_explain};
    static const PointerListener listener = {on_store, on_slot_filled, earlier_events_note_removal,
                                             last_calls_explain};

    followed_start();
    activations_start(end_activation);
    pointer_listener = &listener;
    references_listener = on_change;
    observers_add(&observer);
}

const Tracker balances_tracker = {start, .at_start = at_start};
