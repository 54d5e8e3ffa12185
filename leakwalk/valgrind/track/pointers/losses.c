#include "valgrind/track/pointers/losses.h"

#include "core/graph/last_losses.h"
#include "record/heap/heap.h"
#include "record/track/pointers/free_wrappers.h"
#include "record/track/pointers/pointees.h"
#include "record/track/source/source_stores.h"
#include "valgrind/code/functions.h"
#include "valgrind/track/code_blocks.h"
#include "valgrind/track/pointers/freed_holders.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/liveness.h"
#include "valgrind/track/scope.h"
#include "valgrind/track/sources.h"
#include "valgrind/track/tracker.h"
#include "valgrind/track/way_out.h"

/* Blocks that were lost alike. */
typedef struct {
    HashNode node;
    FullEvent event;
    Bool is_explained;
    Note note;
} Loss;

Note loss_plain_note(PointerEvent event)
{
    ContextId context = trace_context(event_number(event));

    if (event_kind(event) == NOTE_HOLDER_FREED)
        context = free_wrappers_skip(context);
    return (Note){context ? event_kind(event) : NOTE_NOT_KNOWN, .context = context};
}

void loss_note_word(Note *note, WordDetail word)
{
    if (word.holder) {
        note->evidence.holder = site_by_id(word.holder - 1)->context;
        note->evidence.offset = word.offset;
    }
}

static Addr whole_address(uint32_t low_bits, Addr near)
{
    return low_bits ? near + (Addr)(Word)(Int)(low_bits - (UInt)near) : 0;
}

/* `start` follows the call or the store that is the context. */
static FramePath path_from(ContextId context, Addr start, const FrameDetail *detail)
{
    return (FramePath){whole_address(detail->end, start), detail->branches,
                       entry_of_caller(context)};
}

static WayOut way_out_after_call(ContextId context, const FrameDetail *detail, UInt copies)
{
    Addr start = context_call(context)->key.return_address;

    return way_out_find(start, locations_unpacked(copies), path_from(context, start, detail));
}

static void blame_way_out(Note *note, NoteKind kind, const WayOut *way)
{
    way_out_fill_note(way, context_by_id(note->context)->parent, note);
    note->kind = way->call_count ? NOTE_NOT_CONSUMED : kind;
}

static Bool has_code(ContextId context)
{
    return !context_is_root(context) && !context_call(context)->retired;
}

/* A caller that leaves at once has been told that the call failed, and that there is nothing to
 * free. So the callee should not have left the pointer in its local. */
static void explain_by_filler(Note *note, const FullEvent *filler)
{
    Note inner = loss_plain_note(filler->event);

    if (inner.kind != NOTE_RETURNED || !has_code(inner.context))
        return;
    WayOut way = way_out_after_call(inner.context, &filler->detail.frame, 0);

    way.grade = GRADE_LIKELY;
    if (way.place) {
        blame_way_out(&inner, NOTE_LEFT_IN_LOCAL, &way);
        *note = inner;
    }
}

static void explain_frame(Note *note, const FullEvent *event)
{
    const FrameDetail *detail = &event->detail.frame;
    WayOut way = way_out_after_call(note->context, detail, detail->copies);

    note->evidence.grade = GRADE_NONE;
    if (!way.place || !way.grade)
        return;
    blame_way_out(note, note->kind == NOTE_DROPPED ? NOTE_WENT_ON : NOTE_LEFT, &way);
    if (way.is_unseen && held_event_of_filler(event))
        explain_by_filler(note, held_event_of_filler(event));
    else if (way.is_unseen && !locations_unpacked(detail->copies).bits[IN_REGISTER])
        note->evidence.grade = GRADE_LIKELY; /* Which callee put it there has been forgotten. */
}

/* The call that never came back is the way out, unless it is that of a destructor's clean-up. */
static void explain_unwinding(Note *note, const FrameDetail *detail)
{
    ContextId since = note->context;
    Addr start = context_call(since)->key.return_address;
    Addr call = whole_address(detail->end, start);

    if (!call || !code_leads_to(start, call))
        return;
    note->context = context_of_instruction(context_by_id(since)->parent, call);
    note->evidence.since = since;
}

/* Of the call that a store was made in. */
static Bool result_is_read(ContextId store)
{
    ContextId call = context_by_id(store)->parent;

    return !has_code(call) ||
           liveness_at(context_call(call)->key.return_address).bits[IN_REGISTER] & RESULT_BIT;
}

/* An optimiser drops a variable that only the missing release would have read. */
static void explain_store_by_source(Note *note, Addr store)
{
    Arena arena = {0};
    Addr entry = function_at(store).entry;
    Scope scope = scope_of(&arena, store, store, True, code_blocks_from(&arena, store, entry));
    const Statement *body = sources_outline(&scope);
    StorePlace place = body ? source_stores_place(body, scope.line) : (StorePlace){0};

    note->evidence.line = scope_choose_line(&scope, place.line).line;
    if (place.line && place.is_kept) {
        note->kind = NOTE_WENT_ON;
        note->evidence.holder = CONTEXT_UNKNOWN;
    }
    arena_clear(&arena);
}

/* If the function goes on to use the pointer, the store has only taken it out. */
static void explain_store(Note *note, const FrameDetail *detail)
{
    Addr store = call_before(context_call(note->context)->key.return_address);
    const CodeBlock *block = detail->copies ? code_block_at(store) : NULL;

    note->passed = scope_frames_of_headers(context_call(note->context));
    WayOut way = {0};

    if (block) {
        Addr next = array_size(block->instructions) > 1 ? *ARRAY_AT(Addr, block->instructions, 1)
                                                        : block->end;

        way = way_out_of_loaded(next, locations_unpacked(detail->copies),
                                path_from(note->context, next, detail));
    }
    if (way.place && way.grade && way.is_used &&
        (!way.is_only_result || result_is_read(note->context)))
        blame_way_out(note, NOTE_LEFT, &way);
    else
        explain_store_by_source(note, store);
}

Note loss_explained(const FullEvent *event)
{
    Note note = loss_plain_note(event->event);

    loss_note_word(&note, event->detail.word);
    if (!has_code(note.context))
        return note;
    note.evidence.grade = GRADE_LIKELY;
    if (note.kind == NOTE_RETURNED || note.kind == NOTE_DROPPED)
        explain_frame(&note, event);
    else if (note.kind == NOTE_UNWOUND || note.kind == NOTE_THREAD_ENDED)
        explain_unwinding(&note, &event->detail.frame);
    else if (note.kind == NOTE_OVERWRITTEN)
        explain_store(&note, &event->detail.frame);
    else if (note.kind == NOTE_HOLDER_FREED && note.evidence.holder)
        freed_holders_explain(&note, event);
    return note;
}

static bool losses_differ(const void *first, const void *second)
{
    return memcmp(&((const Loss *)first)->event, &((const Loss *)second)->event, sizeof(FullEvent));
}

typedef struct {
    HashNode node; /* Keyed by the event. */
    UInt count;
} Variants;

/* Each variant of an event costs a reading of code. So once there are many, paths are told apart
 * by their last branches only, and the elements of an array not at all. */
static const Note *note_for(HashTable *losses, HashTable *variants, const FullEvent *event)
{
    enum { MOST_VARIANTS = 200, LAST_BRANCHES = 0xff };
    Variants *known = HASH_NODE(Variants, *variants, event->event);
    Loss wanted = {.event = *event};

    if (known->count >= MOST_VARIANTS) {
        wanted.event.detail.frame.branches &= LAST_BRANCHES;
        wanted.event.detail.word = (WordDetail){0};
    }
    wanted.node.key = event->event + 1021 * wanted.event.detail.frame.branches +
                      31 * wanted.event.detail.word.offset;
    Loss *loss = HASH_NODE_LIKE(Loss, *losses, wanted, losses_differ);

    if (!loss->is_explained) {
        known->count++;
        loss->note = loss_explained(&(FullEvent){
            {.frame = event->detail.frame, .word = wanted.event.detail.word}, event->event, 0});
        loss->is_explained = True;
    }
    return &loss->note;
}

void losses_explain(Graph *graph)
{
    HashTable losses = {.arena = graph->arena};
    HashTable variants = {.arena = graph->arena};

    for (NodeId top = 0; top < graph->block_count; top++) {
        const Note *note = graph->kind[top] == LEAK_DEFINITE ? last_loss(graph, top) : NULL;
        BlockNote *on = note ? (BlockNote *)((Addr)note - offsetof(BlockNote, note)) : NULL;
        Block block;

        if (!on || !pointee_of(graph->blocks[on->block].start, &block))
            continue;
        FullEvent event = held_event_so_far(&block);
        uint32_t age = note->amount;

        on->note = *note_for(&losses, &variants, &event);
        on->note.amount = age;
    }
    hash_destroy(&losses);
    hash_destroy(&variants);
}
