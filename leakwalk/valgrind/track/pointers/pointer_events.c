#include "valgrind/track/pointers/pointer_events.h"

#include "record/heap/heap.h"
#include "record/heap/mappings.h"
#include "record/track/pointers/free_wrappers.h"
#include "record/track/pointers/moves.h"
#include "record/track/pointers/pointees.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/arch/arch.h"
#include "valgrind/platform/registers.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/track/pointers/held_pointers.h"

/* In place of a trace, for a word of a stack. Such a word is soon stale, and its store tells
 * nothing. */
#define ON_STACK (~(TraceId)0)

/* A store can come just before the stack pointer is lowered to take it in. */
enum { RED_ZONE = 512 };

UChar pointer_events_bytes[WIDEST_STORE] __attribute__((aligned(WIDEST_STORE)));

/* The function's own words are followed by its flights. An outer frame's are results. */
static void change_stack_word(TraceSite *site, Addr word, Addr old, Addr value)
{
    Frame *top = running_state->tool.top;
    Block block;

    if (*store_entry(word) && old != value && word >= top->sp && pointee_of(old, &block) &&
        !block_holds(&block, value) && held_has_slot(&block, word))
        held_from_memory(&block, event_of(NOTE_OVERWRITTEN, trace_at(site, top)), top, 0);
    if (word < top->sp || !pointee_of(value, &block)) {
        store_shadow_set(word, 0);
        return;
    }
    store_shadow_set(word, ON_STACK);
    held_note_slot(&block, word);
}

/* Takes a word's entry in the shadow, and its value. 0 unless it was stored as a pointer to the
 * block that it now points at. */
static inline __attribute__((always_inline)) TraceId stored_trace(TraceId entry, Addr value,
                                                                  Block *block)
{
    return entry != ON_STACK && pointee_of(value, block) ? untagged_for(block, entry) : 0;
}

/* `old` matters only if the word has a trace. */
static inline void change_word(TraceSite *site, Addr word, Addr old, Addr value)
{
    Frame *top = running_state->tool.top;
    Addr lowest = *register_at(running_state, ARCH_SP) - RED_ZONE;
    TraceId had = *store_entry(word);
    Block before;
    Block block;

    if (word - lowest < recorder_running_stack()->high - lowest && !frame_is_marker(top)) {
        change_stack_word(site, word, old, value);
        return;
    }
    /* A block's pointer to itself holds nothing, and an arena's free list has many. */
    Bool is_stored = pointee_of(value, &block) && !block_holds(&block, word);
    Bool is_removed =
        had && stored_trace(had, old, &before) && !(is_stored && before.start == block.start);
    TraceId trace = is_stored || is_removed ? trace_at(site, top) : 0;
    Addr call = call_in_progress(top);

    store_shadow_set(word, !is_stored ? 0
                                      : moves_note_store(&(PointerWord){&block, word, value, call},
                                                         is_removed ? &before : NULL,
                                                         tagged_for(&block, trace)));
    if (is_removed && !moves_note_removal(&(PointerWord){&before, word, old, call}, had))
        held_from_memory(&before, event_of(NOTE_OVERWRITTEN, trace), top, 0);
}

/* The program's store may be about to fault, but a word that has a trace can be read. */
static inline Addr word_if_traced(Addr word)
{
    return *store_entry(word) ? *(const Addr *)word : 0;
}

/* Half of one pointer and half of another is no pointer, but one with a new tag is the same. */
static void change_part(TraceSite *site, Addr word, Addr address, UWord size)
{
    Addr old = word_if_traced(word);
    Addr value = old;
    Block block;

    for (Addr at = MAX(word, address); at < MIN(word + sizeof(Addr), address + size); at++)
        ((UChar *)&value)[at - word] = pointer_events_bytes[at - address];
    if (old && !(pointee_of(old, &block) && block_holds(&block, value)))
        change_word(site, word, old, 0);
}

void pointer_bytes_store(TraceSite *site, Addr address, UWord size)
{
    for (Addr word = ROUND_DOWN(address, sizeof(Addr)); word < address + size;
         word += sizeof(Addr)) {
        Addr value;

        if (word < address || word + sizeof(Addr) > address + size) {
            change_part(site, word, address, size);
            continue;
        }
        __builtin_memcpy(&value, pointer_events_bytes + (word - address), sizeof value);
        if (*store_entry(word) || value - pointees.low < pointees.length)
            change_word(site, word, word_if_traced(word), value);
    }
}

__attribute__((flatten)) void pointer_word_store(TraceSite *site, Addr address, Addr value)
{
    if (LIKELY(IS_WORD_ALIGNED(address))) {
        change_word(site, address, word_if_traced(address), value);
        return;
    }
    __builtin_memcpy(pointer_events_bytes, &value, sizeof value);
    pointer_bytes_store(site, address, sizeof value);
}

void pointer_word_changed(TraceSite *site, Addr address, Addr old)
{
    if (IS_WORD_ALIGNED(address))
        change_word(site, address, old, *(const Addr *)address);
}

/* Some memory is about to go, by the call on top of the running thread's stack. */
static void remove_pointers_in(Addr start, SizeT length, NoteKind how, const Block *holder,
                               Addr reach)
{
    Frame *top = recorder_top(VG_(get_running_tid)());
    PointerEvent event = 0;
    Block block;

    for (Addr word = start; (word = store_shadow_next(word, start + length));
         word += sizeof(Addr)) {
        PointerWord removal = {&block, word, *(const Addr *)word, call_in_progress(top)};
        TraceId had = *store_entry(word);

        if (how == NOTE_HOLDER_FREED)
            *store_entry(word) = 0;
        if (!stored_trace(had, removal.value, &block) || (holder && block.start == holder->start) ||
            moves_note_removal(&removal, had))
            continue;
        event = event ?: event_of(how, trace_of_call(top));
        /* The callee is the library's, unless it has left by a tail call. */
        held_from_memory(&block, event,
                         top->context & FRAME_LEFT || frame_is_sentinel(top) ? top : top - 1,
                         reach);
    }
}

static void on_birth(const Block *block)
{
    pointees_note_birth(block);
    block_give_tag(block);
    moves_note_birth(block);
    held_from_allocation(block, site_by_id(block->owner.site)->context);
}

/* Tells of the places that this free has come through, for as long as each may be a wrapper's.
 * Gives an address in the frame of the first that is none. */
static Addr note_free_callers(const Block *block)
{
    const Frame *frame = recorder_top(VG_(get_running_tid)());

    for (; !frame_is_sentinel(frame); frame--) {
        Addr jump = later_tail_call(frame);

        if ((jump && !free_wrappers_note(instruction_key(jump).return_address, block)) ||
            (frame->context & FRAME_LEFT && !free_wrappers_note(frame->target, block)) ||
            !free_wrappers_note(free_wrappers_key(frame_key(frame)), block))
            break;
    }
    return frame->sp;
}

static void on_death(const Block *block)
{
    Addr reach = note_free_callers(block);

    held_cancel(block, 0);
    remove_pointers_in(block->start, block->size + block->padding, NOTE_HOLDER_FREED, block, reach);
}

/* Pointers to a block that is resized where it is stay good. */
static uint32_t resized_tag;

static void before_resize(const Block *old, size_t size)
{
    Addr kept = ROUND_DOWN(size, sizeof(Addr));

    held_cancel(old, 0);
    resized_tag = *column_cell(last_events.tag, old);
    if (kept < old->size)
        remove_pointers_in(old->start + kept, old->size - kept, NOTE_HOLDER_SHRUNK, old, 0);
}

static void after_resize(const Block *old, const Block *block)
{
    SizeT had = old->size + old->padding;
    SizeT kept = MIN(had, ROUND_DOWN(block->size, sizeof(Addr)));

    store_shadow_clear(old->start + kept, had - kept);
    if (block->start != old->start)
        store_shadow_move(old->start, block->start, kept);
    else
        *column_cell(last_events.tag, block) = resized_tag;
}

static void give_note(const Block *block, GraphSink *sink)
{
    PointerEvent event = held_event_so_far(block);
    ContextId context = trace_context(event_number(event));
    uint32_t age = block_is_held_by_frame(block) ? 0 : block_event_age(block);

    if (event_kind(event) == NOTE_HOLDER_FREED)
        context = free_wrappers_skip(context);
    sink->note(sink, &(Note){context ? event_kind(event) : NOTE_NOT_KNOWN, context, .amount = age});
}

static ContextId stored_in(Addr word)
{
    TraceId entry = *store_entry(word);
    Block block;

    return entry ? trace_context(stored_trace(entry, *(const Addr *)word, &block))
                 : CONTEXT_UNKNOWN;
}

void pointer_events_init(void)
{
    static Observer observer = {on_birth,
                                on_death,
                                before_resize,
                                after_resize,
                                .scanned = give_note,
                                .stored_in = stored_in};

    if (!store_shadow_init())
        platform_refuse_option("--track=pointers", "There is not enough memory for it.");
    moves_init();
    held_pointers_init();
    observers_add(&observer);
}

/* It may write less, and a later fate then replaces this one. */
void pointer_events_before_system_write(Addr start, SizeT length)
{
    Addr lowest = VG_(get_SP)(VG_(get_running_tid)()) - RED_ZONE;

    if (start - lowest >= recorder_running_stack()->high - lowest)
        remove_pointers_in(start, length, NOTE_OVERWRITTEN, NULL, 0);
}

/* Its thread-local variables lie above its stack. Whoever stored a pointer there is to blame. */
static void end_thread(ThreadId thread)
{
    enum { MOST_BYTES = 1 << 20 };
    Addr start = recorder_running_stack()->high;
    const Mapping *mapping = mapping_at(start);
    Addr end = mapping ? range_last(&mapping->range) + 1 : start;
    Block block;

    if (end - start > MOST_BYTES || arch_thread_pointer(thread) - start >= end - start)
        return;
    for (Addr word = start; (word = store_shadow_next(word, end));) {
        TraceId trace = stored_trace(*store_entry(word), *(const Addr *)word, &block);

        if (trace)
            held_cancel(&block, event_of(NOTE_THREAD_ENDED, trace));
        *store_entry(word) = 0;
    }
}

void pointer_events_before_syscall(UInt number, const UWord *arguments)
{
    SizeT kept = number == __NR_mremap ? VG_PGROUNDUP(arguments[2]) : 0;
    SizeT length = VG_PGROUNDUP(arguments[1]);

    if (number == __NR_exit)
        end_thread(VG_(get_running_tid)());
    if ((number == __NR_munmap || number == __NR_mremap) && kept < length &&
        program_can_read(arguments[0], length))
        remove_pointers_in(arguments[0] + kept, length - kept, NOTE_UNMAPPED, NULL, 0);
}
