#include "record/track/refs/requesters.h"

#include "core/blame/rules.h"
#include "core/model/symbol_names.h"
#include "record/track/hash_keys.h"
#include "record/track/refs/side_effects.h"

enum { DEEPEST_HELPER = 4, ENOUGH_CALLERS = 4 };

typedef struct {
    CounterId counter; /* The latest that it has changed. */
    bool changes[2];   /* Indexed by is_up, as all arrays of two here are. */
    bool is_ever_released, stores;
} ContextRecord;

/* A frame's *level* is how many frames, outside standard libraries, are between it and a change. */
typedef struct {
    HashNode node;
    unsigned nearness[2]; /* DEEPEST_HELPER + 1 minus its lowest level, or 0 if it has none. */
    const SourceNode *callers[2][ENOUGH_CALLERS]; /* Lines whose references come back. */
} FunctionRecord;

typedef struct {
    HashNode node;
    const SourceNode *requester;
} Answer;

typedef struct {
    DoubleKey key;
} Member;

static Table context_records;

static ContextRecord *record_of(ContextId context)
{
    return TABLE_REACH(ContextRecord, context_records, context);
}

void requesters_note_change(ContextId context, CounterId counter, bool is_up)
{
    ContextRecord *record = record_of(context);

    record->counter = counter;
    record->changes[is_up] = true;
}

void requesters_note_store(ContextId context)
{
    record_of(context)->stores = true;
}

bool requesters_note_release(ContextId context)
{
    bool is_new = !record_of(context)->is_ever_released;

    record_of(context)->is_ever_released = true;
    return is_new;
}

/* The first node, outwards, in the program's own code. NULL if a signal handler's start comes
 * first. */
static const SourceNode *past_libraries(const SourceNode *source)
{
    for (; source->frame && source->frame->kind != SOURCE_NOTE; source = source->caller) {
        if (!frame_has_role(source->frame,
                            ROLE_LIBRARY | ROLE_ALLOCATOR | ROLE_WRAPPER | ROLE_BELOW_MAIN))
            return source;
    }
    return NULL;
}

static FunctionRecord *function_record(Requesters *requesters, const SourceNode *source)
{
    return HASH_NODE(FunctionRecord, requesters->functions, source->function);
}

/* Whether the function also makes the opposite change, at no more than one level further out. */
static bool changes_both_ways(Requesters *requesters, const SourceNode *source, unsigned level,
                              bool is_up)
{
    unsigned nearness = function_record(requesters, source)->nearness[!is_up];

    return nearness && DEEPEST_HELPER + 1 - nearness <= level + 1;
}

bool requester_is_ever_released(const Requesters *requesters, const SourceNode *requester)
{
    return DOUBLE_KEY_FIND(requesters->released_lines, requester->function, requester->line);
}

static void note_nearness(Requesters *requesters, ContextId context, bool is_up)
{
    const SourceNode *source = past_libraries(source_node_of(&requesters->tree, context));

    if (!context_is_root(context) && !context_call(context)->key.target)
        side_effects_add(context_call(context)->address, EFFECT_COUNT_CHANGE);
    for (unsigned near = DEEPEST_HELPER + 1; source && near > 0; near--) {
        unsigned *nearness = &function_record(requesters, source)->nearness[is_up];

        *nearness = MAX(*nearness, near);
        source = past_libraries(source->caller);
    }
}

static void add_caller(const SourceNode **callers, const SourceNode *caller)
{
    for (unsigned i = 0; i < ENOUGH_CALLERS; i++) {
        callers[i] = callers[i] ?: caller;
        if (on_same_line(callers[i], caller))
            return;
    }
}

static void note_callers(Requesters *requesters, ContextId context, bool is_up)
{
    const SourceNode *source = past_libraries(source_node_of(&requesters->tree, context));

    for (unsigned level = 0; source && level <= DEEPEST_HELPER; level++) {
        const SourceNode *caller = past_libraries(source->caller);
        bool is_released = record_of(context)->is_ever_released;

        if (is_up && is_released)
            DOUBLE_KEY_NODE(Member, requesters->released_lines, source->function, source->line);
        if (caller &&
            (!is_up || is_released || changes_both_ways(requesters, caller, level + 1, is_up)))
            add_caller(function_record(requesters, source)->callers[is_up], caller);
        source = caller;
    }
}

static void each_change_of_a_count(Requesters *requesters,
                                   void (*visit)(Requesters *, ContextId, bool))
{
    for (ContextId context = 0; context < context_records.count; context++) {
        const ContextRecord *record = record_of(context);

        for (unsigned is_up = 0; is_up < 2; is_up++) {
            if (record->changes[is_up] && counter_is_count(counter_by_id(record->counter)))
                visit(requesters, context, is_up);
        }
    }
}

bool requester_stores(const Requesters *requesters, const SourceNode *requester)
{
    return DOUBLE_KEY_FIND(requesters->storing_calls, requester->caller, requester->function);
}

static void find_storing_calls(Requesters *requesters)
{
    for (ContextId context = 0; context < context_records.count; context++) {
        if (!record_of(context)->stores)
            continue;
        for (const SourceNode *source = source_node_of(&requesters->tree, context);
             source->caller && !requester_stores(requesters, source); source = source->caller)
            DOUBLE_KEY_NODE(Member, requesters->storing_calls, source->caller, source->function);
    }
}

Requesters *requesters_survey(Arena *arena)
{
    Requesters *requesters = NEW_IN(arena, Requesters, 1);

    requesters->tree.arena = requesters->functions.arena = requesters->answers.arena = arena;
    requesters->released_lines.arena = requesters->storing_calls.arena = arena;
    find_storing_calls(requesters);
    each_change_of_a_count(requesters, note_nearness);
    each_change_of_a_count(requesters, note_callers);
    return requesters;
}

/* Its users cannot mend a library that they have no source of. */
static bool is_entry_to_library(const SourceNode *source, const SourceNode *caller)
{
    const SourceFrame *frame = source->frame;

    return frame->function && !frame->file && frame->object != caller->frame->object &&
           in_shared_library(source);
}

static bool is_helper(Requesters *requesters, const SourceNode *source, const SourceNode *caller,
                      bool makes_change, bool is_up)
{
    const SourceNode **callers = function_record(requesters, source)->callers[is_up];
    unsigned others = 0;

    for (unsigned i = 0; i < ENOUGH_CALLERS && callers[i]; i++)
        others += !on_same_line(callers[i], caller);
    if (others >= ENOUGH_CALLERS - 1 || is_entry_to_library(source, caller))
        return true;
    if ((!others && !makes_change) || requester_stores(requesters, source))
        return false;
    unsigned effects = side_effects_around(source->frame);
    /* The last release goes on to free the block, so calls tell nothing there. */
    if (!others && is_up && (effects & EFFECT_CALL))
        return false;
    return !(effects & EFFECT_STORE);
}

static const SourceNode *find_requester(Requesters *requesters, ContextId context, bool is_up)
{
    const SourceNode *change = source_node_of(&requesters->tree, context);
    const SourceNode *source = past_libraries(change);
    const char *name = change->frame ? change->frame->function : NULL;
    const SourceNode *maker = name && is_atomic_helper_name(name) ? change->caller : change;
    bool is_described = counter_by_id(record_of(context)->counter)->offset == OFFSET_DESCRIBED;

    for (unsigned level = 0; source && level < DEEPEST_HELPER; level++) {
        const SourceNode *caller = past_libraries(source->caller);
        /* A call of a --heap-fn function is noted at its entry, so the top frame is its
         * caller's. */
        bool makes_change = source == maker && !is_described;

        if (!caller || frame_has_role(source->frame, ROLE_MAIN) ||
            changes_both_ways(requesters, source, level, is_up) ||
            !is_helper(requesters, source, caller, makes_change, is_up))
            break;
        source = caller;
    }
    return source ?: change;
}

const SourceNode *requester_of(Requesters *requesters, ContextId context, bool is_up)
{
    Answer *answer = HASH_NODE(Answer, requesters->answers, 2 * context + is_up);

    return answer->requester ?: (answer->requester = find_requester(requesters, context, is_up));
}
