#include "valgrind/track/refs/balances.h"

#include "record/heap/observers.h"
#include "record/track/pointers/pointees.h"
#include "record/track/refs/followed_blocks.h"
#include "record/track/refs/references.h"
#include "valgrind/code/functions.h"
#include "valgrind/stacks/stubs.h"
#include "valgrind/track/paths.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/pointer_stores.h"
#include "valgrind/track/pointers/trace_sites.h"
#include "valgrind/track/refs/arguments.h"
#include "valgrind/track/refs/debtors.h"

/* One function's part in a call. After a tail call, a frame has one for each function. */
typedef struct Activation {
    struct Activation *next; /* In its bucket. */
    struct Activation *before_tail_call;
    struct Balance *balances;
    Addr sp, return_address;
    Addr function;
    Addr entered_by; /* A tail call's jump, or 0. */
    FramePath path;  /* Once it has left. */
} Activation;

typedef struct Balance {
    struct Balance *next_of_call, *next_of_block;
    Activation *activation;
    Followed *followed;
    Int changes, stores;
    UInt arguments, first_inner;
    Addr since;
    Gain gain;
    Addr slot; /* The outermost word of a stack that was given the pointer. */
    TraceId removal;
    Bool has_released, has_rewritten;
    const Outcome *passed_to, *got_from;
} Balance;

/* Most calls that are given a block only read it. A function that has often done no more has its
 * arguments looked at no longer. The records stay, since translations point at them. */
typedef struct {
    HashNode node;  /* Keyed by its entry. */
    UWord readings; /* Above ENOUGH_READINGS once it has done more. */
} Callee;

enum { ENOUGH_READINGS = 100 };
static CachedTable callees;

enum { BUCKETS = 1024 };
static Activation *activations[BUCKETS];
static Activation *unused_activations;
static Balance *unused_balances;

static void on_return(Addr sp);

static Activation **link_to(Addr sp)
{
    Activation **link = &activations[sp / (2 * sizeof(Addr)) % BUCKETS];

    while (*link && (*link)->sp != sp)
        link = &(*link)->next;
    return link;
}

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

/* Takes one that is in no bucket, and gives the one before its tail call. */
static Activation *delete_activation(Activation *activation)
{
    while (activation->balances)
        delete_first_balance(activation);
    activation->next = unused_activations;
    unused_activations = activation;
    return activation->before_tail_call;
}

/* A longjmp or an exception leaves an activation behind, until its place is used again. */
static Activation *activation_in(const Frame *frame)
{
    Activation **link = link_to(frame_sp(frame));
    Activation *found = *link;

    if (!found || (frame->sp != found->sp && frame->return_address == found->return_address))
        return found;
    *link = found->next;
    while (found)
        found = delete_activation(found);
    return NULL;
}

/* The frame's latest tail call that is still known, or 0. */
static Addr latest_jump(const Frame *frame)
{
    return frame->context & FRAME_LEFT ? later_tail_call(frame) ?: frame->target : 0;
}

/* Whether the frame has made a tail call since the activation began. */
static Bool has_left(const Activation *activation, const Frame *frame)
{
    return activation->entered_by
               ? later_tail_call(frame) && later_tail_call(frame) != activation->entered_by
               : latest_jump(frame) != 0;
}

/* The path of an activation that has just left, by a tail call or a return. */
static FramePath path_out(const Activation *activation, const Frame *frame)
{
    if (!activation->entered_by)
        return path_of_returned(frame);
    return (FramePath){has_left(activation, frame) ? latest_jump(frame) : paths_latest_return,
                       frame->branches, 0};
}

/* It takes the place of any that the frame has. NULL if the frame is no call. */
static Activation *add_activation(Frame *frame, Addr function)
{
    Addr sp = recorder_watch(frame, on_return);

    if (!sp)
        return NULL;
    Activation **link = link_to(sp);
    Activation *added = unused_activations ?: NEW(Activation);

    unused_activations = added->next;
    *added = (Activation){
        *link ? (*link)->next : NULL,    *link, NULL, sp, frame->return_address, function,
        .entered_by = latest_jump(frame)};
    return *link = added;
}

static Activation *activation_for(Frame *frame)
{
    return activation_in(frame) ?: add_activation(frame, frame->target);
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
                             .first_inner = array_size(followed->history)};
        activation->balances = followed->balances = balance;
    }
    balance->since = balance->since ?: place;
    balance->gain.last_use = place ?: balance->gain.last_use;
    return balance;
}

/* NULL if the block is followed no further. */
static Balance *balance_for_event(Frame *frame, Followed *followed, Addr place)
{
    Activation *activation = activation_for(frame);

    if (!activation)
        followed_end(followed, False);
    return activation && followed_note_event(followed) ? balance_in(activation, followed, place)
                                                       : NULL;
}

static Frame *running_top(void)
{
    return recorder_top(VG_(get_running_tid)());
}

static Addr call_before(Addr return_address)
{
    return return_address - 1 - ARCH_THUMB_BIT;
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

    if (balance) {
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

/* The first word that changes from 1 is taken for the count. One that starts at 0 gets to 1 by the
 * reference that came with the block. */
static void on_change(const Block *block, const Counter *counter, const CountChange *change)
{
    Followed *followed = followed_block(block);

    if (!followed)
        return;
    if (!followed->counter && change->old &&
        (!counter->starts_at_zero || counter_is_count(counter)))
        followed->counter = counter->id;
    if (followed->counter != counter->id)
        return;
    if (change->old != followed->count) {
        /* From zero, an interpreter has used a dead object again. */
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

static void on_store(Addr pointer, Int amount, TraceId trace)
{
    Balance *balance = balance_of_pointer(pointer);

    if (balance) {
        /* It may also put its argument next to a stale copy, and overwrite that. */
        balance->has_rewritten |= !amount || (balance->arguments && amount * balance->stores < 0);
        balance->stores += amount;
        balance->removal = amount < 0 ? trace : balance->removal;
    }
}

static void on_slot_filled(Addr pointer, Addr word)
{
    Balance *balance = balance_of_pointer(pointer);

    if (balance)
        balance->slot = MAX(balance->slot, word);
}

/* False for a jump to a clone of the function, or back to its start. */
static Bool follow_tail_call(Frame *top, Addr function)
{
    Activation *left = activation_in(top);

    if (!left || !has_left(left, top))
        return !left;
    left->path = path_out(left, top);
    add_activation(top, function);
    return True;
}

static void note_argument(Frame *top, Addr function, Addr value, UInt number)
{
    Followed *followed = followed_with_handle(value);

    if (!followed)
        return;
    if (!activation_in(top))
        add_activation(top, function);
    Balance *balance = balance_for_event(top, followed, 0);
    if (balance) {
        balance->arguments |= 1U << number;
        followed->is_handle_known = True;
    }
}

static void on_entry(const Callee *callee)
{
    Addr function = callee->node.key;
    Frame *top = running_state->tool.top;
    Addr sp = *register_at(running_state, ARCH_SP) + ARCH_CALL_BYTES;
    Addr low = pointees.low;
    Addr length = pointees.length;

    if (top->sp != sp && !(frame_is_watched(top, sp) && follow_tail_call(top, function)))
        return;
#pragma GCC unroll 8
    for (UInt i = 0; i < REGISTER_ARGUMENTS; i++) {
        Addr value = *register_at(running_state, argument_registers[i]);

        if (value - low < length && *followed_bucket(value))
            note_argument(top, function, value, i);
    }
    /* Only the caller's frame is sure to be there. */
    Addr end = frame_is_sentinel(top - 1)
                   ? sp
                   : MIN(sp + (ARGUMENTS - REGISTER_ARGUMENTS) * sizeof(Addr), top[-1].sp);
    for (const Addr *word = (const Addr *)sp; (Addr)word < end; word++) {
        if (*word - low < length && *followed_bucket(*word))
            note_argument(top, function, *word, REGISTER_ARGUMENTS + word - (const Addr *)sp);
    }
}

/* An allocator may put a header before what it returns. Its own pointers to that hold nothing. */
static void find_handle(Balance *balance)
{
    Followed *followed = balance->followed;
    Addr result = *register_at(running_state, ARCH_RESULT);

    if (followed->handle && !followed->is_handle_known && balance->changes > 0 &&
        result > followed->handle && IS_WORD_ALIGNED(result) &&
        result + sizeof(Addr) - followed->start <= followed->size &&
        (!balance->stores || *(const Addr *)result == 1)) {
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
                      clamped(balance->changes),
                      clamped(balance->stores),
                      balance->has_rewritten};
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
    if (outcome)
        followed_note_outcome(balance->followed, outcome, balance->first_inner);
    else if (balance->followed->handle)
        followed_end(balance->followed, False);
    return outcome;
}

static void add_to_caller(Balance *to, const Balance *from, const Outcome *outcome)
{
    if (to->changes <= 0 && from->changes > 0 && !from->activation->before_tail_call)
        to->gain = (Gain){outcome->key.return_address, outcome->left_in, to->gain.last_use};
    to->changes += from->changes;
    to->stores += from->stores;
    to->has_released |= from->has_released;
    to->has_rewritten |= from->has_rewritten;
    to->first_inner = MIN(to->first_inner, from->first_inner);
    if (from->stores < 0)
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
    Bool matters = balance->changes || balance->stores || balance->has_rewritten;

    note_reading(activation->function, !matters);
    if (!outcome || (!matters && !balance->next_of_block))
        return;
    caller = caller ?: matters ? activation_for(frame - 1) : activation_in(frame - 1);
    if (caller && (matters || balance->next_of_block->activation == caller))
        add_to_caller(balance_in(caller, followed, place), balance, outcome);
}

static void on_return(Addr sp)
{
    Frame *frame = running_state->tool.top + 1;
    Activation *activation = activation_in(frame);

    if (!activation)
        return;
    *link_to(sp) = activation->next;
    activation->path = path_out(activation, frame);
    for (; activation; activation = delete_activation(activation)) {
        for (; activation->balances; delete_first_balance(activation))
            close_balance(activation->balances, frame);
    }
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
    static const PointerListener listener = {on_store, on_slot_filled};

    followed_start();
    pointer_listener = &listener;
    references_listener = on_change;
    observers_add(&observer);
}

const Tracker balances_tracker = {start, .at_start = at_start};
