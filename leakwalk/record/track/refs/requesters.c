#include "record/track/refs/requesters.h"

#include "core/blame/rules.h"
#include "core/model/symbol_names.h"
#include "record/track/refs/side_effects.h"

enum { DEEPEST_HELPER = 4, ENOUGH_CALLERS = 4 };

typedef struct {
    CounterId counter; /* The latest that it has stepped. */
    bool steps[2];     /* By is_rise, as the other pairs here are. */
    bool is_ever_released, stores;
} SteppingContext;

/* A level counts the frames, outside standard libraries, from the step outwards. */
typedef struct {
    HashNode node;
    unsigned nearness[2]; /* Above 0 if steps are made within it, and most if it makes them. */
    const Spot *callers[2][ENOUGH_CALLERS]; /* Different lines that use it rightly. */
} SteppingFunction;

typedef struct {
    HashNode node;
    const Spot *taker;
} Answer;

typedef struct {
    HashNode node; /* Keyed by the function. */
    uintptr_t line;
} Line;

typedef struct {
    HashNode node; /* Keyed by the spot that made it. */
    uintptr_t function;
} StoringCall;

static Table stepping_contexts;

static SteppingContext *stepping(ContextId context)
{
    return TABLE_REACH(SteppingContext, stepping_contexts, context);
}

void takers_note_step(ContextId context, CounterId counter, bool is_rise)
{
    SteppingContext *record = stepping(context);

    record->counter = counter;
    record->steps[is_rise] = true;
}

void takers_note_store(ContextId context)
{
    stepping(context)->stores = true;
}

bool takers_note_release(ContextId context)
{
    bool is_new = !stepping(context)->is_ever_released;

    stepping(context)->is_ever_released = true;
    return is_new;
}

/* NULL if there is none. A handler's caller is not to blame for it. */
static const Spot *past_libraries(const Spot *spot)
{
    for (; spot->frame && spot->frame->kind != SOURCE_NOTE; spot = spot->caller) {
        if (!frame_has_role(spot->frame,
                            ROLE_LIBRARY | ROLE_ALLOCATOR | ROLE_WRAPPER | ROLE_BELOW_MAIN))
            return spot;
    }
    return NULL;
}

static SteppingFunction *function_at_spot(Takers *takers, const Spot *spot)
{
    return HASH_NODE(SteppingFunction, takers->functions, spot->function);
}

/* Whether the opposite step is made about as directly as the one at this level. */
static bool steps_both_ways(Takers *takers, const Spot *spot, unsigned level, bool is_rise)
{
    unsigned nearness = function_at_spot(takers, spot)->nearness[!is_rise];

    return nearness && DEEPEST_HELPER + 1 - nearness <= level + 1;
}

static bool lines_differ(const void *first, const void *second)
{
    return ((const Line *)first)->line != ((const Line *)second)->line;
}

bool taker_is_ever_released(const Takers *takers, const Spot *taker)
{
    return hash_find_like(&takers->released_lines, &(Line){{taker->function}, taker->line},
                          lines_differ);
}

static bool is_described(ContextId context)
{
    return counter_by_id(stepping(context)->counter)->offset == OFFSET_DESCRIBED;
}

static void note_nearness(Takers *takers, ContextId context, bool is_rise)
{
    const Spot *spot = past_libraries(spot_of(&takers->spots, context));

    if (!context_is_root(context) && !context_call(context)->key.target)
        effects_add(context_call(context)->address, EFFECT_STEP);
    for (unsigned near = DEEPEST_HELPER + 1; spot && near > 0; near--) {
        unsigned *nearness = &function_at_spot(takers, spot)->nearness[is_rise];

        *nearness = MAX(*nearness, near);
        spot = past_libraries(spot->caller);
    }
}

static void add_caller(const Spot **callers, const Spot *caller)
{
    for (unsigned i = 0; i < ENOUGH_CALLERS; i++) {
        callers[i] = callers[i] ?: caller;
        if (spots_are_one_line(callers[i], caller))
            return;
    }
}

static void note_callers(Takers *takers, ContextId context, bool is_rise)
{
    const Spot *spot = past_libraries(spot_of(&takers->spots, context));

    for (unsigned level = 0; spot && level <= DEEPEST_HELPER; level++) {
        const Spot *caller = past_libraries(spot->caller);
        bool is_released = stepping(context)->is_ever_released;
        Line line = {{spot->function}, spot->line};

        if (is_rise && is_released)
            HASH_NODE_LIKE(Line, takers->released_lines, line, lines_differ);
        if (caller &&
            (!is_rise || is_released || steps_both_ways(takers, caller, level + 1, is_rise)))
            add_caller(function_at_spot(takers, spot)->callers[is_rise], caller);
        spot = caller;
    }
}

static void each_step_of_a_count(Takers *takers, void (*visit)(Takers *, ContextId, bool))
{
    for (ContextId context = 0; context < stepping_contexts.count; context++) {
        const SteppingContext *record = stepping(context);

        for (unsigned is_rise = 0; is_rise < 2; is_rise++) {
            if (record->steps[is_rise] && counter_is_count(counter_by_id(record->counter)))
                visit(takers, context, is_rise);
        }
    }
}

static bool calls_differ(const void *first, const void *second)
{
    return ((const StoringCall *)first)->function != ((const StoringCall *)second)->function;
}

static StoringCall call_of(const Spot *spot)
{
    return (StoringCall){{(uintptr_t)spot->caller}, spot->function};
}

bool taker_stores(const Takers *takers, const Spot *taker)
{
    StoringCall call = call_of(taker);

    return hash_find_like(&takers->storing_calls, &call, calls_differ);
}

static void find_storing_calls(Takers *takers)
{
    for (ContextId context = 0; context < stepping_contexts.count; context++) {
        if (!stepping(context)->stores)
            continue;
        for (const Spot *spot = spot_of(&takers->spots, context);
             spot->caller && !taker_stores(takers, spot); spot = spot->caller) {
            StoringCall call = call_of(spot);

            HASH_NODE_LIKE(StoringCall, takers->storing_calls, call, calls_differ);
        }
    }
}

Takers *takers_survey(Arena *arena)
{
    Takers *takers = NEW_IN(arena, Takers, 1);

    takers->spots.arena = takers->functions.arena = takers->answers.arena = arena;
    takers->released_lines.arena = takers->storing_calls.arena = arena;
    find_storing_calls(takers);
    each_step_of_a_count(takers, note_nearness);
    each_step_of_a_count(takers, note_callers);
    return takers;
}

/* Its users cannot mend a library that they have no source of. */
static bool is_entry_to_library(const Spot *spot, const Spot *caller)
{
    const SourceFrame *frame = spot->frame;

    return frame->function && !frame->file && frame->object != caller->frame->object &&
           spot_is_in_shared_library(spot);
}

static bool is_helper(Takers *takers, const Spot *spot, const Spot *caller, bool makes_the_step,
                      bool is_rise)
{
    const Spot **callers = function_at_spot(takers, spot)->callers[is_rise];
    unsigned others = 0;

    for (unsigned i = 0; i < ENOUGH_CALLERS && callers[i]; i++)
        others += !spots_are_one_line(callers[i], caller);
    if (others >= ENOUGH_CALLERS - 1 || is_entry_to_library(spot, caller))
        return true;
    if ((!others && !makes_the_step) || taker_stores(takers, spot))
        return false;
    unsigned effects = effects_around(spot->frame);
    /* The last release goes on to free the block, so calls tell nothing there. */
    if (!others && is_rise && (effects & EFFECT_CALL))
        return false;
    return !(effects & EFFECT_STORE);
}

static const Spot *find_taker(Takers *takers, ContextId context, bool is_rise)
{
    const Spot *step = spot_of(&takers->spots, context);
    const Spot *spot = past_libraries(step);
    const char *name = step->frame ? step->frame->function : NULL;
    const Spot *maker = name && is_atomic_helper_name(name) ? step->caller : step;

    for (unsigned level = 0; spot && level < DEEPEST_HELPER; level++) {
        const Spot *caller = past_libraries(spot->caller);
        /* A described function is entered, and so has no frame. */
        bool makes_the_step = spot == maker && !is_described(context);

        if (!caller || frame_has_role(spot->frame, ROLE_MAIN) ||
            steps_both_ways(takers, spot, level, is_rise) ||
            !is_helper(takers, spot, caller, makes_the_step, is_rise))
            break;
        spot = caller;
    }
    return spot ?: step;
}

const Spot *taker_of(Takers *takers, ContextId context, bool is_rise)
{
    Answer *answer = HASH_NODE(Answer, takers->answers, 2 * context + is_rise);

    return answer->taker ?: (answer->taker = find_taker(takers, context, is_rise));
}
