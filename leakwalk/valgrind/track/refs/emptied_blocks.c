#include "valgrind/track/refs/emptied_blocks.h"

#include "core/blame/symbols.h"
#include "record/track/pointers/store_shadow.h"
#include "record/track/source/source_fields.h"
#include "valgrind/code/functions.h"
#include "valgrind/track/pointers/trace_sites.h"
#include "valgrind/track/release_names.h"
#include "valgrind/track/sources.h"
#include "valgrind/track/way_out.h"

void emptied_blocks_note_free(const Followed *part)
{
    Addr word = part->stored_at;
    Block holder;

    if (!word || !*store_entry(word) || *(const Addr *)word != part->handle ||
        !pointee_of(word, &holder))
        return;
    Followed *followed = followed_block(&holder);

    if (!followed)
        return;
    TraceId trace = trace_of_call(recorder_top(VG_(get_running_tid)()));

    /* A call that comes again is given an array's elements, and was not to free the array. */
    followed->emptied_at = trace == followed->emptied_by ? 0 : followed->events;
    followed->emptied_by = trace;
}

/* True if the call is the one that took the field out of the block. It may still have no answer. */
static Bool explain_call(Arena *arena, ContextId context, Note *note)
{
    Addr call = call_before(context_call(context)->key.return_address);
    const Array *blocks = code_blocks_from(arena, call, function_at(call).entry);
    Scope scope = scope_of(arena, call, call, True, blocks);
    const Statement *body = sources_outline(&scope);

    if (!body || !source_fields_are_passed(body, scope.line))
        return False;
    UInt line = source_fields_way_out(body, scope.line);
    Choice choice = scope_choose_line(&scope, line);
    const SourceFrame *frame = symbols_of_call(call_of_instruction(call))[choice.passed];

    if (line && release_name_in(frame->function) >= NAMED_TO_FREE_SOME) {
        note->kind = NOTE_NOT_CONSUMED;
        way_out_fill_note(&(WayOut){call, choice.line, choice.passed, GRADE_LIKELY, .since = call},
                          context_by_id(context)->parent, note);
    }
    return True;
}

Note emptied_blocks_explain(const Followed *followed, unsigned last_use)
{
    enum { MOST_CALLS = 5 };
    Bool is_last = followed->emptied_at >= MAX(MAX(last_use, followed->last_stored), 1);
    ContextId context = trace_context(is_last ? followed->emptied_by : 0);
    Arena arena = {0};
    Note note = {0};

    for (UInt calls = 0; calls < MOST_CALLS && !context_is_root(context) &&
                         !context_call(context)->retired && !explain_call(&arena, context, &note);
         calls++)
        context = context_by_id(context)->parent;
    arena_clear(&arena);
    return note;
}
