#include "valgrind/track/pointers/held_pointers.h"

#include "record/track/pointers/pointees.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/platform/registers.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/pointers/trace_sites.h"

enum { MOST_IN_A_FRAME = 8 };

typedef unsigned FlightId;

/* Those of a stack are in a list, innermost frame first. */
typedef struct {
    Block block; /* Its start is 0 once the flight is cancelled. */
    FlightId next;
    Addr sp;    /* Of its frame. */
    Addr reach; /* It goes on, copy or no copy, to the frame that has this address. */
    Addr slot;  /* A word of an outer frame that was given the pointer, or 0. */
    Fate fate;  /* Unless this frame turns out to have had the pointer. */

    /* The call that has left this frame with a copy, or 0. Unless that is sure, the copy counts
     * only if the code after the call reads one of its homes. */
    TraceId call;
    Bool is_sure;
    Bool has_siblings; /* Others with the same fate were settled early. */
    Addr return_address, callee;
    Homes homes;
} Flight;

Addr flights_latest_exit;

static Table flights;
static FlightId unused;

/* Functions whose result some caller has read, and so is no stale copy. */
static HashTable givers;

static inline Flight *flight_at(FlightId id)
{
    return TABLE_AT(Flight, flights, id);
}

static inline Flight *flight_of(const Block *block)
{
    Fate fate = *block_fate(block);

    return fate_kind(fate) == FATE_IN_FLIGHT ? flight_at(fate_number(fate)) : NULL;
}

static Bool frame_had_it(const Flight *flight)
{
    if (flight->is_sure || !flight->call || !homes_meet(flight->homes, flight->homes))
        return flight->is_sure && flight->call;
    Homes live = liveness_at(flight->return_address);
    if (flight->homes.bits[IN_REGISTER] & RESULT_HOME) {
        if (live.bits[IN_REGISTER] & RESULT_HOME)
            hash_number(&givers, flight->callee, NULL);
        else if (hash_find(&givers, flight->callee))
            return True;
    }
    return homes_meet(live, flight->homes);
}

static Fate fate_if_ended(const Flight *flight, NoteKind how)
{
    return frame_had_it(flight) ? fate_of(how, flight->call) : flight->fate;
}

/* A block that has become a chunk, or has lain in one, can go with no word to observers. */
static inline Bool is_still_its_own(FlightId id)
{
    const Block *block = &flight_at(id)->block;
    const Span *span = span_at(block->start);

    return (block->foreign_number || (span && span->columns)) &&
           *block_fate(block) == fate_of(FATE_IN_FLIGHT, id);
}

/* Takes a flight off its list. A block that it still has gets this fate. */
static inline void finish(FlightId *link, Fate fate)
{
    FlightId id = *link;
    Flight *flight = flight_at(id);

    if (flight->block.start && is_still_its_own(id))
        block_settle(&flight->block, fate);
    *link = flight->next;
    flight->next = unused;
    unused = id;
}

static inline void end(FlightId *link, NoteKind how)
{
    const Flight *flight = flight_at(*link);

    finish(link, flight->block.start ? fate_if_ended(flight, how) : 0);
}

void flight_cancel(const Block *block, Fate fate)
{
    Flight *flight = flight_of(block);

    if (flight)
        flight->block.start = 0;
    if (fate)
        block_settle(block, fate);
    else
        *block_fate(block) = 0;
}

Fate flight_fate_so_far(const Block *block)
{
    const Flight *flight = flight_of(block);

    return flight ? fate_if_ended(flight, NOTE_DROPPED) : *block_fate(block);
}

static inline Fate origin_of(const Flight *flight)
{
    return flight->call ? fate_of(NOTE_DROPPED, flight->call) : flight->fate;
}

/* Settles the frame's flight of the same origin, or its oldest if it is full. Gives whether there
 * was the first. What an outer frame has been given is not this one's to drop. */
static Bool make_room(GuestStack *stack, Addr sp, Fate origin)
{
    FlightId *link = &stack->flights;
    Bool has_siblings = False;

    for (UInt seen = 1; *link && seen <= MOST_IN_A_FRAME; seen++) {
        Flight *flight = flight_at(*link);
        Bool is_sibling = origin_of(flight) == origin;

        if (flight->sp != sp)
            break;
        has_siblings |= is_sibling && (flight->block.start || flight->has_siblings);
        if (!flight->block.start || (flight->slot < sp && (is_sibling || seen == MOST_IN_A_FRAME)))
            end(link, NOTE_DROPPED);
        else
            link = &flight->next;
    }
    return has_siblings;
}

static void on_return(Addr sp);

/* Gives the frame's stack pointer, or 0 if it has no return to watch. */
static inline Addr watch(Frame *frame)
{
    return frame_is_sentinel(frame) || !(frame->sp & 1) ? recorder_watch(frame, on_return)
                                                        : frame_sp(frame);
}

/* A frame is known to end, so a flight in one that cannot be watched is settled at once. */
static inline void enter(GuestStack *stack, FlightId id, Addr sp)
{
    FlightId *link = &stack->flights;

    while (*link && flight_at(*link)->sp < sp)
        link = &flight_at(*link)->next;
    flight_at(id)->sp = sp;
    flight_at(id)->next = *link;
    *link = id;
    if (!sp)
        end(link, NOTE_DROPPED);
}

static FlightId take_off(const Block *block)
{
    FlightId id = unused ?: table_append(&flights, sizeof(Flight));
    Flight *flight = flight_at(id);

    unused = flight->next;
    flight->block = *block;
    flight->reach = flight->slot = flight->call = flight->fate = 0;
    flight->is_sure = flight->has_siblings = False;
    *block_fate(block) = fate_of(FATE_IN_FLIGHT, id);
    return id;
}

static void start_in(Frame *frame, FlightId id)
{
    GuestStack *stack = recorder_running_stack();
    Addr sp = watch(frame);

    flight_at(id)->has_siblings = make_room(stack, sp, origin_of(flight_at(id)));
    enter(stack, id, sp);
}

static TraceId trace_of_birth(ContextId context)
{
    static Table by_context;
    TraceId *trace = TABLE_REACH(TraceId, by_context, context);

    if (UNLIKELY(!*trace) && !context_is_root(context) && context_call(context)->address) {
        CallKey key = {.return_address = context_call(context)->key.return_address};

        *trace = trace_add(trace_hash(1, context), context_by_id(context)->parent,
                           &trace_site(key)->call->id, 1);
    }
    return *trace;
}

/* Our own allocator tells of a block before it returns, and a watched one after. */
void flight_from_birth(const Block *block, ContextId context)
{
    Frame *top = recorder_top(VG_(get_running_tid)());
    FlightId id = take_off(block);

    flight_at(id)->call = trace_of_birth(context);
    flight_at(id)->is_sure = True;
    start_in(block->foreign_number || frame_is_sentinel(top) ? top : top - 1, id);
}

/* The latest pointer that was given to an outer frame, in case it is about to be taken out. */
static struct {
    Addr block, word, call;
} latest_slot;

static Bool slot_points_into(Addr word, const Block *block)
{
    return *store_entry(word) && block_holds(block, *(const Addr *)word);
}

__attribute__((flatten)) void flight_from_memory(const Block *block, Fate fate, Frame *frame,
                                                 Addr reach)
{
    Flight *earlier = flight_of(block);
    Addr slot = earlier && earlier->slot >= earlier->sp ? earlier->slot : 0;
    Addr stack_high = recorder_running_stack()->high;

    if (earlier) {
        reach = MAX(reach, MAX(earlier->reach, earlier->sp - 1));
        earlier->block.start = 0;
    }
    FlightId id = take_off(block);
    Flight *flight = flight_at(id);
    flight->fate = fate;
    if (reach - frame->sp < stack_high - frame->sp) /* Or it was on another stack. */
        flight->reach = reach;
    if (latest_slot.block == block->start && latest_slot.call == call_in_progress(frame))
        slot = MAX(slot, latest_slot.word);
    if (slot - frame->sp < stack_high - frame->sp)
        flight->slot = slot;
    start_in(frame, id);
}

/* Whether a frame below an address has settled flights early with this fate, or with any if it is
 * NULL. */
static inline Bool has_settled(FlightId id, const Fate *fate, Addr below)
{
    for (UInt seen = 0; id && seen < MOST_IN_A_FRAME && flight_at(id)->sp <= below; seen++) {
        if (flight_at(id)->has_siblings && (!fate || origin_of(flight_at(id)) == *fate))
            return True;
        id = flight_at(id)->next;
    }
    return False;
}

void flight_note_slot(const Block *block, Addr word)
{
    Flight *flight = flight_of(block);
    Fate fate = *block_fate(block);

    latest_slot.block = block->start;
    latest_slot.word = word;
    latest_slot.call = call_in_progress(running_state->tool.top);
    if (flight && word - flight->sp < recorder_running_stack()->high - flight->sp) {
        flight->slot = slot_points_into(flight->slot, block) ? MAX(flight->slot, word) : word;
    } else if (!flight && has_settled(recorder_running_stack()->flights, &fate, word)) {
        flight_from_memory(block, fate, running_state->tool.top, 0);
    }
}

Bool flight_has_slot(const Block *block, Addr word)
{
    const Flight *flight = flight_of(block);

    return flight && flight->slot == word;
}

/* Where the caller that has just been returned to has copies. */
static Homes homes_of(const Block *block, Addr sp, Addr frame_end)
{
    const UWord *registers = register_at(running_state, ARCH_FIRST_GENERAL);
    const Addr bases[HOME_KINDS] = {0, sp, *register_at(running_state, ARCH_FP),
                                    *register_at(running_state, ARCH_ALT_FP)};
    Addr start = block->start;
    SizeT size = MAX(block->size, 1);
    Homes homes = {0};

    for (UInt left = ARCH_PRESERVED_MASK | ARCH_RESULT_MASK; left; left &= left - 1) {
        if (registers[__builtin_ctz(left)] - start < size)
            homes.bits[IN_REGISTER] |= left & -left;
    }
    for (HomeKind kind = ABOVE_SP; kind < HOME_KINDS; kind++) {
        Addr first = bases[kind] - (kind == BELOW_FP ? HOMES_OF_A_KIND * sizeof(Addr) : 0);
        Addr end = MIN(first + HOMES_OF_A_KIND * sizeof(Addr), frame_end);

        if (bases[kind] - sp > frame_end - sp || !IS_WORD_ALIGNED(first))
            continue;
        for (Addr word = MAX(first, sp); word < end; word += sizeof(Addr)) {
            if (*(const Addr *)word - start < size)
                homes.bits[kind] |= 1U << (word - first) / sizeof(Addr);
        }
    }
    return homes;
}

/* A call that has just returned. */
typedef struct {
    GuestStack *stack;
    const Frame *frame;
    Addr sp, exit;
    Addr caller_end; /* Of the caller's own words. */
    FlightId going_on;
} Return;

/* Takes the first flight off the stack's list, and keeps it if the caller may have the pointer. */
static void carry_out(Return *to)
{
    FlightId id = to->stack->flights;
    Flight *flight = flight_at(id);

    if (flight->block.start && frame_had_it(flight))
        flight->fate = fate_of(NOTE_RETURNED, trace_at_exit(flight->call, to->exit));
    if (flight->block.start) {
        flight->homes = homes_of(&flight->block, to->sp, to->caller_end);
        flight->slot = flight->slot >= to->sp ? flight->slot : 0;
        flight->is_sure = slot_points_into(flight->slot, &flight->block);
    }
    if (!flight->block.start ||
        !(flight->is_sure || flight->reach >= to->sp || homes_meet(flight->homes, flight->homes))) {
        finish(&to->stack->flights, flight->fate);
        return;
    }
    to->stack->flights = flight->next;
    flight->next = to->going_on;
    to->going_on = id;
}

/* A function can return what it got in an earlier round of its loop, as a list's head. */
static void revive_result(const Return *from)
{
    const UWord *registers = register_at(running_state, ARCH_FIRST_GENERAL);
    Block block;

    for (UInt left = ARCH_RESULT_MASK; left; left &= left - 1) {
        if (!pointee_of(registers[__builtin_ctz(left)], &block))
            continue;
        Fate fate = *block_fate(&block);
        if (has_settled(from->stack->flights, &fate, from->sp)) {
            FlightId id = take_off(&block);

            flight_at(id)->fate = fate;
            enter(from->stack, id, from->sp);
        }
    }
}

__attribute__((flatten)) static void on_return(Addr sp)
{
    Frame *caller = running_state->tool.top;
    const Frame *frame = caller + 1;
    Return to = {recorder_running_stack(), frame, sp,
                 .exit = frame->context & FRAME_LEFT ? frame->target : flights_latest_exit,
                 .caller_end = frame_is_sentinel(caller) || frame_is_marker(caller)
                                   ? sp
                                   : MIN(ROUND_DOWN(caller->sp + 1, sizeof(Addr)),
                                         recorder_running_stack()->high)};

    if (has_settled(to.stack->flights, NULL, sp))
        revive_result(&to);
    while (to.stack->flights && flight_at(to.stack->flights)->sp <= sp)
        carry_out(&to);
    if (!to.going_on)
        return;
    TraceId call = trace_of_caller(frame);
    Addr caller_sp = watch(caller);
    Bool has_siblings = make_room(to.stack, caller_sp, fate_of(NOTE_DROPPED, call));
    for (FlightId id; (id = to.going_on);) {
        Flight *flight = flight_at(id);

        to.going_on = flight->next;
        flight->call = call;
        flight->return_address = frame->return_address;
        flight->callee = frame->target;
        flight->has_siblings = has_siblings;
        enter(to.stack, id, caller_sp);
    }
}

/* Only a thread's end unwinds all the calls of the function that it started in. */
static void on_frames_gone(GuestStack *stack, Bool is_whole_stack)
{
    Addr live = is_whole_stack ? ~(Addr)0 : stack->shadow.top->sp;
    NoteKind how = is_whole_stack                                 ? NOTE_DROPPED
                   : stack->shadow.top - stack->shadow.frames > 1 ? NOTE_UNWOUND
                                                                  : NOTE_THREAD_ENDED;

    while (stack->flights && flight_at(stack->flights)->sp < live)
        end(&stack->flights, how);
}

void flights_init(void)
{
    fates_init();
    table_append(&flights, sizeof(Flight));
    stack_map_on_frames_gone = on_frames_gone;
}
