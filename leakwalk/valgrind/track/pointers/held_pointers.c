#include "valgrind/track/pointers/held_pointers.h"

#include "record/track/pointers/stale_copies.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/track/paths.h"
#include "valgrind/track/pointers/listener.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/pointers/trace_sites.h"

enum { MOST_IN_A_FRAME = 8 };

typedef unsigned HeldId;

/* Those of one stack are in a list, innermost frame first. */
typedef struct {
    Block block; /* Its start is 0 once this record is cancelled. */
    HeldId next;
    Addr sp;        /* Of its frame. */
    Addr reach;     /* See held_from_memory. */
    Addr slot;      /* A word of an outer frame that was given the pointer, or 0. */
    FullEvent last; /* The last event, if this frame turns out not to use its copy. */

    /* The call that left this frame with `copies`, or 0. Unless `surely_has_copy`, they count only
     * if one is live at `return_address`. */
    TraceId call;
    Bool surely_has_copy;
    Bool has_evicted;     /* It took the place of others with the same origin. */
    Bool is_in_tail_call; /* The frame had already left its first function. */
    Addr return_address, callee;
    Locations copies;
} HeldPointer;

static Table all_held;
static HeldId first_unused;

/* Functions whose result some caller has read. A caller that ignores it has dropped the pointer. */
static HashTable pointer_returners;

static inline HeldPointer *held_at(HeldId id)
{
    return TABLE_AT(HeldPointer, all_held, id);
}

static inline HeldPointer *held_of(const Block *block)
{
    return block_is_held_by_frame(block) ? held_at(event_number(*block_event(block))) : NULL;
}

static Bool frame_had_pointer(const HeldPointer *held)
{
    if (!held->call)
        return False;
    if (held->surely_has_copy || locations_are_empty(held->copies))
        return held->surely_has_copy;
    Locations live = liveness_at(held->return_address);
    if (held->copies.bits[IN_REGISTER] & RESULT_BIT) {
        if (live.bits[IN_REGISTER] & RESULT_BIT)
            hash_number(&pointer_returners, held->callee, NULL);
        else if (hash_find(&pointer_returners, held->callee))
            return True;
    }
    return locations_overlap(live, held->copies);
}

/* For a pointer that a callee left in a frame's local: the callee's event, by the frame's. */
typedef struct {
    FullEvent outer, inner;
} Fill;

static Fill *fill_for(const FullEvent *outer)
{
    enum { FILLS = 1024 };
    static Fill fills[FILLS];

    return &fills[trace_hash(outer->detail.frame.branches, outer->event) % FILLS];
}

const FullEvent *held_event_of_filler(const FullEvent *event)
{
    const Fill *fill = fill_for(event);

    return memcmp(&fill->outer, event, sizeof *event) ? NULL : &fill->inner;
}

/* The copies that the frame goes on to read or, if there are none, all of them. */
static UInt packed_copies(const HeldPointer *held)
{
    Locations copies = held->copies;

    if (held->return_address) {
        Locations live = liveness_at(held->return_address);

        for (LocationKind kind = 0; kind < LOCATION_KINDS; kind++)
            live.bits[kind] &= copies.bits[kind];
        copies = locations_are_empty(live) ? copies : live;
    }
    return locations_packed(copies);
}

/* The frame is done with the pointer, after this path. */
static void note_end(HeldPointer *held, NoteKind how, FramePath path)
{
    FrameDetail *detail = &held->last.detail.frame;

    if (!held->call && !detail->end && event_kind(held->last.event) != NOTE_HOLDER_FREED) {
        detail->branches = path.branches;
        detail->end = (UInt)path.end;
    } else if (frame_had_pointer(held)) {
        FullEvent event = {{.frame = {path.branches, (UInt)path.end, packed_copies(held)}},
                           event_of(how, held->call),
                           0};

        if (held->slot && held->surely_has_copy)
            *fill_for(&event) = (Fill){event, held->last};
        held->last = event;
    }
}

/* Whether the block still exists, and is still this record's. Observers are not told when one that
 * is a pool's chunk, or lies in one, is freed. */
static inline Bool is_current(HeldId id)
{
    const Block *block = &held_at(id)->block;
    const Span *span = span_at(block->start);

    return (block->foreign_number || (span && span->columns)) &&
           *block_event(block) == event_of(EVENT_IS_PENDING, id);
}

/* Unlinks and frees a record. Unless it was cancelled, its block gets its last event. */
static inline void end_record(HeldId *link)
{
    HeldId id = *link;
    HeldPointer *held = held_at(id);

    if (held->block.start && is_current(id))
        block_record_event(&held->block, &held->last);
    *link = held->next;
    held->next = first_unused;
    first_unused = id;
}

static inline void end_in_frame(HeldId *link, NoteKind how, FramePath path)
{
    if (held_at(*link)->block.start)
        note_end(held_at(*link), how, path);
    end_record(link);
}

void held_cancel(const Block *block, PointerEvent event)
{
    HeldPointer *held = held_of(block);

    if (held)
        held->block.start = 0;
    if (event)
        block_record_event(block, &(FullEvent){.event = event});
    else
        *block_event(block) = 0;
}

void held_note_free(const Block *block)
{
    if (held_of(block))
        stale_copies_note_free(held_of(block)->last.event);
    held_cancel(block, 0);
}

FullEvent held_event_so_far(const Block *block)
{
    if (!held_of(block))
        return block_full_event(block);
    HeldPointer held = *held_of(block);

    note_end(&held, NOTE_DROPPED, (FramePath){0});
    return held.last;
}

FullEvent held_latest_removal(const Block *block)
{
    FullEvent event = held_of(block) ? held_of(block)->last : block_full_event(block);
    unsigned kind = event_kind(event.event);

    return kind == NOTE_OVERWRITTEN || kind == NOTE_HOLDER_FREED ? event : (FullEvent){0};
}

static inline PointerEvent origin_of(const HeldPointer *held)
{
    return held->call ? event_of(NOTE_DROPPED, held->call) : held->last.event;
}

/* Makes room in a frame: ends its pointers with the same origin, and the oldest if it is full, but
 * none that has a slot. True if there was one with that origin. `path` is the frame's. */
static Bool evict(GuestStack *stack, Addr sp, PointerEvent origin, FramePath path)
{
    HeldId *link = &stack->held_pointers;
    Bool has_evicted = False;

    for (UInt seen = 1; *link && seen <= MOST_IN_A_FRAME; seen++) {
        HeldPointer *held = held_at(*link);
        Bool is_same_origin = origin_of(held) == origin;

        if (held->sp != sp)
            break;
        has_evicted |= is_same_origin && (held->block.start || held->has_evicted);
        if (!held->block.start || (held->slot < sp && (is_same_origin || seen == MOST_IN_A_FRAME)))
            end_in_frame(link, NOTE_DROPPED, path);
        else
            link = &held->next;
    }
    return has_evicted;
}

static void on_return(Addr sp);

/* Gives the frame's stack pointer, or 0 if it has no return to watch. */
static inline Addr watch(Frame *frame)
{
    return frame_is_sentinel(frame) || !(frame->sp & 1) ? recorder_watch(frame, on_return)
                                                        : frame_sp(frame);
}

/* `sp` is 0 for a frame whose return cannot be watched. The pointer is then dropped at once. */
static inline void add_to_frame(GuestStack *stack, HeldId id, Addr sp)
{
    HeldId *link = &stack->held_pointers;

    while (*link && held_at(*link)->sp < sp)
        link = &held_at(*link)->next;
    held_at(id)->sp = sp;
    held_at(id)->next = *link;
    *link = id;
    if (!sp)
        end_in_frame(link, NOTE_DROPPED, (FramePath){0});
}

static HeldId new_held(const Block *block)
{
    HeldId id = first_unused ?: table_append(&all_held, sizeof(HeldPointer));
    HeldPointer *held = held_at(id);

    first_unused = held->next;
    held->block = *block;
    held->reach = held->slot = held->call = held->last.event = 0;
    held->return_address = 0;
    held->surely_has_copy = held->has_evicted = False;
    *block_event(block) = event_of(EVENT_IS_PENDING, id);
    return id;
}

static void start_in(Frame *frame, HeldId id, FramePath path)
{
    GuestStack *stack = recorder_running_stack();
    Addr sp = watch(frame);

    held_at(id)->has_evicted = evict(stack, sp, origin_of(held_at(id)), path);
    held_at(id)->is_in_tail_call = (frame->context & FRAME_LEFT) != 0;
    add_to_frame(stack, id, sp);
}

/* The holder is malloc's caller. Our own malloc still has its frame, and a watched one has not. */
void held_from_allocation(const Block *block, ContextId context)
{
    Frame *top = recorder_top(VG_(get_running_tid)());
    HeldId id = new_held(block);

    held_at(id)->call = trace_of_allocation(context);
    held_at(id)->surely_has_copy = True;
    held_at(id)->copies = (Locations){{RESULT_BIT}};
    Frame *frame = block->foreign_number || frame_is_sentinel(top) ? top : top - 1;

    start_in(frame, id, path_to_call(frame + 1));
}

/* For `*result = node->item; node->item = NULL;`, where the slot comes before the removal. */
static struct {
    Addr block, word, call;
} latest_slot;

static Bool slot_points_into(Addr word, const Block *block)
{
    return word && *store_entry(word) && block_holds(block, *(const Addr *)word);
}

/* A *cursor* points inside a block whose own pointer the frame has just removed. */
static inline Bool removes_cursor(const FullEvent *event, const HeldPointer *earlier,
                                  const Frame *frame)
{
    return !event->was_of_start && !earlier->call && earlier->last.was_of_start &&
           earlier->sp == frame_sp(frame);
}

__attribute__((flatten)) void held_from_memory(const Block *block, const FullEvent *event,
                                               Frame *frame, Addr reach)
{
    HeldPointer *earlier = held_of(block);
    Addr slot = earlier && earlier->slot >= earlier->sp ? earlier->slot : 0;
    Addr stack_high = recorder_running_stack()->high;

    if (earlier && removes_cursor(event, earlier, frame))
        return;
    if (pointer_listener)
        pointer_listener->event_replaced(block);
    if (earlier) {
        reach = MAX(reach, MAX(earlier->reach, earlier->sp - 1));
        earlier->block.start = 0;
    }
    HeldId id = new_held(block);
    HeldPointer *held = held_at(id);
    held->last = *event;
    if (reach - frame->sp < stack_high - frame->sp) /* Or it was on another stack. */
        held->reach = reach;
    if (latest_slot.block == block->start && latest_slot.call == call_in_progress(frame))
        slot = MAX(slot, latest_slot.word);
    if (slot - frame->sp < stack_high - frame->sp)
        held->slot = slot;
    start_in(frame, id, (FramePath){0});
}

/* Whether a frame at or below an address has evicted pointers of this origin, or of any if NULL. */
static inline Bool any_has_evicted(HeldId id, const PointerEvent *event, Addr below)
{
    for (UInt seen = 0; id && seen < MOST_IN_A_FRAME && held_at(id)->sp <= below; seen++) {
        if (held_at(id)->has_evicted && (!event || origin_of(held_at(id)) == *event))
            return True;
        id = held_at(id)->next;
    }
    return False;
}

void held_note_slot(const Block *block, Addr word)
{
    HeldPointer *held = held_of(block);
    PointerEvent event = *block_event(block);

    latest_slot.block = block->start;
    latest_slot.word = word;
    latest_slot.call = call_in_progress(running_state->tool.top);
    if (held && word - held->sp < recorder_running_stack()->high - held->sp)
        held->slot = slot_points_into(held->slot, block) ? MAX(held->slot, word) : word;
    else if (!held && any_has_evicted(recorder_running_stack()->held_pointers, &event, word)) {
        FullEvent last = block_full_event(block);

        held_from_memory(block, &last, running_state->tool.top, 0);
    }
}

Bool held_has_slot(const Block *block, Addr word)
{
    const HeldPointer *held = held_of(block);

    const Frame *frame = running_state->tool.top;

    if (!held || held->slot == word || !held->call)
        return held && held->slot == word;
    while (!frame_is_sentinel(frame) && frame->sp < word)
        frame--;
    return frame_sp(frame) == held->sp;
}

/* Where the caller that has just been returned to has copies. */
static Locations find_copies(const Block *block, Addr sp, Addr frame_end)
{
    const UWord *registers = register_at(running_state, ARCH_FIRST_GENERAL);
    const Addr bases[LOCATION_KINDS] = {0, sp, *register_at(running_state, ARCH_FP),
                                        *register_at(running_state, ARCH_ALT_FP)};
    Addr start = block->start;
    SizeT size = MAX(block->size, 1);
    Locations copies = {0};

    for (UInt left = ARCH_PRESERVED_MASK | ARCH_RESULT_MASK; left; left &= left - 1) {
        if (registers[__builtin_ctz(left)] - start < size)
            copies.bits[IN_REGISTER] |= left & -left;
    }
    for (LocationKind kind = ABOVE_SP; kind < LOCATION_KINDS; kind++) {
        Addr first = bases[kind] - (kind == BELOW_FP ? SLOTS_OF_A_KIND * sizeof(Addr) : 0);
        Addr end = MIN(first + SLOTS_OF_A_KIND * sizeof(Addr), frame_end);

        if (bases[kind] - sp > frame_end - sp || !IS_WORD_ALIGNED(first))
            continue;
        for (Addr word = MAX(first, sp); word < end; word += sizeof(Addr)) {
            if (*(const Addr *)word - start < size)
                copies.bits[kind] |= 1U << (word - first) / sizeof(Addr);
        }
    }
    return copies;
}

/* The end of the own words of the caller that has just been returned to. */
static inline Addr end_of_caller(Addr sp)
{
    const Frame *caller = running_state->tool.top;

    return frame_is_sentinel(caller) || frame_is_marker(caller)
               ? sp
               : MIN(ROUND_DOWN(caller->sp + 1, sizeof(Addr)), recorder_running_stack()->high);
}

Locations held_copies_in_caller(Addr pointer, Addr sp)
{
    return find_copies(&(Block){.start = pointer}, sp, end_of_caller(sp));
}

/* A call that has just returned. */
typedef struct {
    GuestStack *stack;
    Addr sp;
    const Frame *frame;
    Addr caller_end; /* Of the caller's own words. */
    HeldId passed_on;
} Return;

/* Takes the stack's first record. Ends it, or adds it to `passed_on` if the caller may have a
 * copy. */
static void pass_to_caller(Return *to)
{
    HeldId id = to->stack->held_pointers;
    HeldPointer *held = held_at(id);

    if (held->block.start) {
        note_end(held, NOTE_RETURNED,
                 held->is_in_tail_call ? (FramePath){paths_latest_return, to->frame->branches, 0}
                                       : path_of_returned(to->frame));
        held->copies = find_copies(&held->block, to->sp, to->caller_end);
        held->slot = held->slot >= to->sp ? held->slot : 0;
        held->surely_has_copy = slot_points_into(held->slot, &held->block);
    }
    if (!held->block.start ||
        (!held->surely_has_copy && held->reach < to->sp && locations_are_empty(held->copies))) {
        end_record(&to->stack->held_pointers);
        return;
    }
    to->stack->held_pointers = held->next;
    held->next = to->passed_on;
    to->passed_on = id;
}

/* A function can return a pointer that was evicted, such as the head of a list that it has
 * built. */
static void restore_evicted_result(const Return *from)
{
    const UWord *registers = register_at(running_state, ARCH_FIRST_GENERAL);
    Block block;

    for (UInt left = ARCH_RESULT_MASK; left; left &= left - 1) {
        if (!pointee_of(registers[__builtin_ctz(left)], &block))
            continue;
        PointerEvent event = *block_event(&block);
        if (any_has_evicted(from->stack->held_pointers, &event, from->sp)) {
            FullEvent last = block_full_event(&block);
            HeldId id = new_held(&block);

            held_at(id)->last = last;
            add_to_frame(from->stack, id, from->sp);
        }
    }
}

__attribute__((flatten)) static void on_return(Addr sp)
{
    Frame *caller = running_state->tool.top;
    const Frame *frame = caller + 1;
    Return to = {recorder_running_stack(), sp, frame, .caller_end = end_of_caller(sp)};

    if (any_has_evicted(to.stack->held_pointers, NULL, sp))
        restore_evicted_result(&to);
    while (to.stack->held_pointers && held_at(to.stack->held_pointers)->sp <= sp)
        pass_to_caller(&to);
    if (!to.passed_on)
        return;
    TraceId call = trace_of_caller(frame);
    Addr caller_sp = watch(caller);
    Bool has_evicted =
        evict(to.stack, caller_sp, event_of(NOTE_DROPPED, call), path_to_call(frame));
    for (HeldId id; (id = to.passed_on);) {
        HeldPointer *held = held_at(id);

        to.passed_on = held->next;
        held->call = call;
        held->return_address = frame->return_address;
        held->callee = frame->target;
        held->has_evicted = has_evicted;
        held->is_in_tail_call = (caller->context & FRAME_LEFT) != 0;
        add_to_frame(to.stack, id, caller_sp);
    }
}

/* The path of a frame that has ended with no return, up to the call that it had in progress. Such
 * frames are still there, above the top. */
static FramePath path_of_gone(const GuestStack *stack, const Frame *from, Addr sp)
{
    for (const Frame *frame = from; frame + 1 < stack->shadow.end; frame++) {
        if (frame_is_watched(frame, sp))
            return frame[1].sp < frame->sp ? path_to_call(frame + 1) : (FramePath){0};
        if (frame->sp < sp)
            break;
    }
    return (FramePath){0};
}

/* Frames have ended with no return. If even the thread's first function has gone, it has exited. */
static void on_frames_gone(GuestStack *stack, Bool is_whole_stack)
{
    Addr live = is_whole_stack ? ~(Addr)0 : stack->shadow.top->sp;
    NoteKind how = is_whole_stack                                 ? NOTE_DROPPED
                   : stack->shadow.top - stack->shadow.frames > 1 ? NOTE_UNWOUND
                                                                  : NOTE_THREAD_ENDED;

    while (stack->held_pointers && held_at(stack->held_pointers)->sp < live) {
        const HeldPointer *held = held_at(stack->held_pointers);
        const Frame *from = is_whole_stack ? stack->shadow.frames : stack->shadow.top;

        end_in_frame(&stack->held_pointers, how, path_of_gone(stack, from, held->sp));
    }
}

void held_pointers_init(void)
{
    last_events_init();
    table_append(&all_held, sizeof(HeldPointer));
    recorder_listen(on_return);
    stack_map_on_frames_gone = on_frames_gone;
}
