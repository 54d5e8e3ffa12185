#include "report/symbols/tail_jumps.h"

#include "core/base/text.h"
#include "core/blame/libraries.h"
#include "core/blame/names.h"
#include "core/model/symbol_names.h"
#include "report/symbols/object_symbols.h"

/* Where the jumps must lead. */
typedef struct {
    const CodeObject *object; /* Of the function that left. */
    const char *name;         /* NULL for the allocator. */
    bool is_in_object;
} Goal;

/* The second is a jump into another object, of whose own jumps nothing is known. */
typedef enum { LEADS_ELSEWHERE, LEADS_OUTSIDE, MAY_LEAD_THERE } Lead;

static bool is_goal(const Goal *goal, const char *symbol)
{
    SourceFrame frame = {.function = platform_demangle(symbol)};

    return goal->name ? names_are_one(frame.function, goal->name) : frame_is_allocator(&frame);
}

/* The recursion ends at `jumps_left`, beyond which anything is taken to be possible. */
static Lead follow(const Goal *goal, const CallSite *jump, int jumps_left)
{
    Lead lead = LEADS_ELSEWHERE;

    if (!jump->is_tail_call)
        return LEADS_ELSEWHERE;
    if (!jump->callee || is_goal(goal, jump->callee) || jumps_left == 0)
        return MAY_LEAD_THERE;
    const Range *callee = object_symbols_function_named(goal->object, jump->callee);
    if (!callee)
        return goal->is_in_object ? LEADS_ELSEWHERE : LEADS_OUTSIDE;
    g_autoptr(Array) jumps =
        object_symbols_call_sites(goal->object, goal->object->bias + callee->start);
    for (size_t i = 0; i < array_size(jumps) && lead != MAY_LEAD_THERE; i++)
        lead = follow(goal, ARRAY_AT(CallSite, jumps, i), jumps_left - 1) ?: lead;
    return lead;
}

/* The offset of the one jump that can have led to the goal, or 0. A jump outside rules the others
 * out, but is not believed itself, since clang does not list every jump. */
static Addr only_jump(const Goal *goal, const Range *function)
{
    enum { LONGEST_CHAIN = 3 };
    g_autoptr(Array) jumps =
        object_symbols_call_sites(goal->object, goal->object->bias + function->start);
    Addr offset = 0;

    for (size_t i = 0; i < array_size(jumps); i++) {
        const CallSite *jump = ARRAY_AT(CallSite, jumps, i);
        Lead lead = follow(goal, jump, LONGEST_CHAIN);

        if (lead == LEADS_OUTSIDE || (lead == MAY_LEAD_THERE && offset))
            return 0;
        if (lead == MAY_LEAD_THERE)
            offset = jump->address - goal->object->bias;
    }
    return offset;
}

static bool has_left(const CodeObject *object, const Range *function, const Call *inner)
{
    if (is_stub_name(symbol_name(function)))
        return false;
    if (!inner)
        return !is_goal(&(Goal){0}, symbol_name(function));
    if (!inner->object || inner->object->host != object->host)
        return inner->address != 0;
    const Range *next = object_symbols_function(inner->object, inner->address);
    return next && !symbols_are_one_function(symbol_name(function), symbol_name(next));
}

Addr tail_jump_between(const Call *entered, const Call *inner)
{
    const CodeObject *object = entered->target_object;
    const Range *function = object_symbols_function(object, entered->key.target);
    Goal goal = {object, NULL, inner && inner->object && inner->object->host == object->host};

    if (!function || !has_left(object, function, inner))
        return 0;
    if (inner) {
        g_autoptr(Array) frames = platform_frames_at(inner->object, inner->address);

        goal.name = ARRAY_AT(SourceFrame, frames, frames->count - 1)->function ?: "";
    }
    Addr offset = only_jump(&goal, function);
    return offset ? object->bias + offset : object_symbols_without_line(object, function);
}
