#include "valgrind/track/pointers/pointers.h"

#include "record/heap/heap.h"
#include "record/heap/mappings.h"
#include "record/track/pointers/free_wrappers.h"
#include "record/track/pointers/moves.h"
#include "record/track/pointers/store_shadow.h"
#include "valgrind/track/paths.h"
#include "valgrind/track/pointers/freed_holders.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/listener.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/pointers/losses.h"
#include "valgrind/track/pointers/pointer_stores.h"
#include "valgrind/track/pointers/trace_sites.h"

/* The call on top of the stack is about to free, unmap or overwrite a range, and so remove the
 * pointers in it. `holder` is the range's block, or NULL. `reach` is as for held_from_memory. */
static void remove_pointers_in(Addr start, SizeT length, NoteKind how, const Block *holder,
                               Addr reach)
{
    Frame *top = recorder_top(VG_(get_running_tid)());
    FullEvent event = {0};
    Block block;

    for (Addr word = start; (word = store_shadow_next(word, start + length));
         word += sizeof(Addr)) {
        PointerWord removal = {&block, word, *(const Addr *)word, call_in_progress(top)};
        TraceId had = *store_entry(word);

        if (how == NOTE_HOLDER_FREED)
            *store_entry(word) = 0;
        if (!stored_trace(had, removal.value, &block) || (holder && block.start == holder->start))
            continue;
        if (!event.event) {
            event.event = event_of(how, trace_of_call(top));
            if (how == NOTE_HOLDER_FREED)
                event.detail.words[PATHS_WORD] = freed_holders_note_paths(top, event.event, holder);
        }
        listener_tell_store(&block, removal.value, word, -1, event_number(event.event));
        if (moves_note_removal(&removal, had))
            continue;
        event.was_of_start = removal.value == block.start;
        if (holder)
            event.detail.word = word_detail(holder, word);
        /* The frame of free or munmap never had the pointer, so start in its caller's. */
        held_from_memory(&block, &event,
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

/* Tells free_wrappers.h of the calls that led to this free, outwards, for as long as each may be in
 * a wrapper. Gives an address in the frame of the first that is not. */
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

    held_note_free(block);
    remove_pointers_in(block->start, block->size + block->padding, NOTE_HOLDER_FREED, block, reach);
}

/* Pointers to a block that is resized where it is stay good. */
static uint32_t resized_tag;

static void before_resize(const Block *old, size_t size)
{
    Addr kept = ROUND_DOWN(size, sizeof(Addr));

    held_cancel(old, 0);
    resized_tag = *block_tag(old);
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
        *block_tag(block) = resized_tag;
}

static void give_note(const Block *block, GraphSink *sink)
{
    Note note = loss_plain_note(held_event_so_far(block).event);

    note.amount = block_is_held_by_frame(block) ? 0 : block_event_age(block);
    sink->note(sink, &note);
}

static ContextId stored_in(Addr word)
{
    TraceId entry = *store_entry(word);
    Block block;

    return entry ? trace_context(stored_trace(entry, *(const Addr *)word, &block))
                 : CONTEXT_UNKNOWN;
}

static void explain(Graph *graph)
{
    losses_explain(graph);
    if (pointer_listener)
        pointer_listener->explain(graph);
}

static void start_tracking(void)
{
    static Observer observer = {on_birth,
                                on_death,
                                before_resize,
                                after_resize,
                                .scanned = give_note,
                                .stored_in = stored_in,
                                .explain = explain};

    if (!store_shadow_init())
        platform_refuse_option("--track=pointers", "There is not enough memory for it.");
    paths_start();
    moves_init();
    held_pointers_init();
    observers_add(&observer);
}

/* The kernel may write less. A pointer that survives gets a later event if it is ever lost. */
static void before_system_write(Addr start, SizeT length)
{
    if (!is_on_running_stack(start, VG_(get_SP)(VG_(get_running_tid)())))
        remove_pointers_in(start, length, NOTE_OVERWRITTEN, NULL, 0);
}

/* A thread's thread-local variables lie above its stack, and end with it. The store is blamed. */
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

static void before_syscall(UInt number, const UWord *arguments)
{
    SizeT kept = number == __NR_mremap ? VG_PGROUNDUP(arguments[2]) : 0;
    SizeT length = VG_PGROUNDUP(arguments[1]);

    if (number == __NR_exit)
        end_thread(VG_(get_running_tid)());
    if ((number == __NR_munmap || number == __NR_mremap) && kept < length &&
        program_can_read(arguments[0], length))
        remove_pointers_in(arguments[0] + kept, length - kept, NOTE_UNMAPPED, NULL, 0);
}

static void at_end(IRSB *out, const IRSB *original, Instruction last)
{
    (void)out;
    liveness_note_block(original, last);
}

const Tracker pointers_tracker = {.start = start_tracking,
                                  .before = pointer_stores_before,
                                  .after = pointer_stores_after,
                                  .at_end = at_end,
                                  .before_system_write = before_system_write,
                                  .before_syscall = before_syscall,
                                  .memory_moved = store_shadow_move,
                                  .memory_gone = store_shadow_clear};
