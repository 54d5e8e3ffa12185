#include "valgrind/track/window.h"

#include "valgrind/track/scope.h"

/* A step's marks, and what kinds of way join the route at an instruction. */
enum {
    IS_ON_ROUTE = 1,
    IS_LIVE = 2,    /* It, or a step after it, uses the pointer. */
    IS_OWING = 4,   /* It can be reached with the pointer not disposed of. */
    IS_SETTLED = 8, /* It can be reached with the pointer disposed of. */
    IS_ANY = 16,    /* Even a way that never had the pointer. */
    IS_SEEN = 32,
    IS_LIVE_HERE = 64, /* Some step of its block is live. */
    IS_NEEDED = 128,   /* On another way, the pointer is still to be used after the instruction. */
    IS_IN_LOOP = 256,  /* It leads back to the opening. */
    IS_OUTSIDE = 512,  /* Of the inlined call whose variable has the pointer. */
};

/* An instruction of the route, after the opening. */
typedef struct {
    HashNode node;
    Addr before; /* The one that the route came from. */
    const Step *step;
    unsigned joined_by;
} Place;

static Bool uses(const Step *step)
{
    return step->does & DOES_USE || (step->does & DOES_RETURN && !(step->marks & IS_ON_ROUTE));
}

static Bool any_next_has(const Step *step, unsigned mark)
{
    for (SizeT i = 0; i < array_size(step->next); i++) {
        if (step_at(step->next, i)->marks & mark)
            return True;
    }
    return False;
}

/* Gives a mark to each step that leads to one with it, but not through one that is `barred`. */
static void spread_back(const Array *flow, unsigned mark, unsigned barred)
{
    for (Bool has_changed = True; has_changed;) {
        has_changed = False;
        for (SizeT i = array_size(flow); i-- > 0;) {
            Step *step = step_at(flow, i);

            if (!(step->marks & (mark | barred)) && any_next_has(step, mark)) {
                step->marks |= mark;
                has_changed = True;
            }
        }
    }
}

static Bool has_code_of(const CodeBlock *block, Addr origin, UInt depth)
{
    for (SizeT i = 0; i < array_size(block->instructions); i++) {
        if (scope_shared_depth(*ARRAY_AT(Addr, block->instructions, i), origin) >= depth)
            return True;
    }
    return False;
}

/* If one inlined call gets the pointer, and makes all its uses and a release, the variable is its
 * own. A copy that a later call of it seems to use is stale. */
static void mark_outside(const Array *flow, Addr origin)
{
    UInt depth = origin ? scope_shared_depth(origin, origin) : 0;
    Bool is_released = False;

    for (SizeT i = 0; i < array_size(flow) && depth; i++) {
        const Step *step = step_at(flow, i);

        /* A call that is lent some local may only seem to be lent the pointer. */
        if (uses(step) && (step->callee || step->last_access || step->does & DOES_RETURN))
            depth = MIN(depth, scope_shared_depth(step->last_use ?: step->block->last, origin));
        is_released |= (step->does & DOES_RELEASE) != 0;
    }
    for (SizeT i = 0; i < array_size(flow) && depth && is_released; i++) {
        Step *step = step_at(flow, i);

        if (!has_code_of(step->block, origin, depth)) {
            step->marks |= IS_OUTSIDE;
            step->does = step->last_use = 0;
        }
    }
}

static void mark_live(const Array *flow)
{
    for (SizeT i = 0; i < array_size(flow); i++)
        step_at(flow, i)->marks |= uses(step_at(flow, i)) ? IS_LIVE : 0;
    spread_back(flow, IS_LIVE, IS_OUTSIDE);
}

static void mark_loop(const Array *flow, Addr opening)
{
    for (SizeT i = 0; i < array_size(flow); i++)
        step_at(flow, i)->marks |=
            code_block_holds(step_at(flow, i)->block, opening) ? IS_IN_LOOP : 0;
    spread_back(flow, IS_IN_LOOP, 0);
}

/* Whatever the route's own steps may do, they did not. Code that cannot be read is taken to dispose
 * of a pointer if it is the last to get it. */
static Bool disposes(const Step *step)
{
    return !(step->marks & IS_ON_ROUTE) &&
           (step->does & (DOES_RELEASE | DOES_KEEP | DOES_RETURN) ||
            (step->does & DOES_UNKNOWN && !any_next_has(step, IS_LIVE)));
}

/* The marks that a step passes on. */
static unsigned marks_after(const Step *step)
{
    if (disposes(step))
        return IS_SETTLED;
    /* It has come round to code that uses the variable, so that has been given another value. */
    if ((step->marks & (IS_LIVE | IS_LIVE_HERE)) == IS_LIVE_HERE)
        return step->marks & IS_ON_ROUTE ? step->marks & IS_OWING : 0;
    return step->marks & (IS_OWING | IS_SETTLED);
}

static void mark_live_blocks(Arena *arena, const Array *flow)
{
    HashTable live = {.arena = arena};

    for (SizeT i = 0; i < array_size(flow); i++) {
        if (step_at(flow, i)->marks & IS_LIVE)
            hash_number(&live, step_at(flow, i)->block->last, NULL);
    }
    for (SizeT i = 0; i < array_size(flow); i++)
        step_at(flow, i)->marks |=
            hash_find(&live, step_at(flow, i)->block->last) ? IS_LIVE_HERE : 0;
}

static void mark_owing_and_settled(const Array *flow)
{
    step_at(flow, 0)->marks |= IS_OWING;
    for (Bool has_changed = True; has_changed;) {
        has_changed = False;
        for (SizeT i = 0; i < array_size(flow); i++) {
            const Step *step = step_at(flow, i);
            unsigned marks = marks_after(step);

            for (SizeT j = 0; j < array_size(step->next); j++) {
                has_changed |= (marks & ~step_at(step->next, j)->marks) != 0;
                step_at(step->next, j)->marks |= marks;
            }
        }
    }
}

static Addr instruction_at(const CodeBlock *block, SizeT index)
{
    return *ARRAY_AT(Addr, block->instructions, index);
}

/* Gives the number of the route's step in which it opens. */
static SizeT find_opening(Window *window, const Route *route, Bool is_unfollowed)
{
    SizeT at = 0;
    Addr access = 0;

    for (SizeT i = 0; i < array_size(route->steps); i++) {
        const Step *step = step_at(route->steps, i);

        at = step->marks & IS_LIVE ? i : at;
        window->last_user = step->last_use ? step : window->last_user;
        access = step->last_access ?: access;
        window->last_emptying = step->empties ? access ?: step->block->last : window->last_emptying;
        window->was_lent |= step->lends;
        window->is_changed |= (step->does & DOES_CHANGE) != 0;
        if (is_unfollowed && step->block->is_recorded && i + 1 < route->end_known)
            at = i;
    }
    const Step *step = step_at(route->steps, at);

    Bool is_branch = any_next_has(step, IS_LIVE) ||
                     (is_unfollowed && (step->block->taken || code_is_switch(step->block)));

    window->is_stored = window->last_user == step && step->stores && !is_branch;
    window->opening = is_branch ? step->block->last : step->last_use;
    /* A callee that may keep the pointer says by its result whether it has. */
    if (!is_branch && step->does & (DOES_KEEP | DOES_UNKNOWN) && step->block->how == ENDS_IN_CALL &&
        at + 2 < array_size(route->steps) && step_at(route->steps, at + 1)->block->taken) {
        window->tested_call = window->opening;
        window->opening = step_at(route->steps, ++at)->block->last;
        window->is_stored = False;
        is_branch = True;
    }
    window->step = step_at(route->steps, at);
    window->fork = is_branch ? window->step->block : NULL;
    if (at + 1 < array_size(route->steps))
        window->taken = step_at(route->steps, at + 1)->block->node.key;
    window->is_certain = at >= route->first_known && at + is_branch < route->end_known;
    return at;
}

static HashTable list_places(Arena *arena, const Window *window, const Route *route, SizeT first)
{
    HashTable places = {.arena = arena};
    Addr before = window->opening;

    for (SizeT i = first; i < array_size(route->steps); i++) {
        const Step *step = step_at(route->steps, i);

        for (SizeT j = 0; j < array_size(step->block->instructions); j++) {
            Addr address = instruction_at(step->block, j);

            if (i == first && address <= window->opening)
                continue;
            if (!hash_find(&places, address))
                *HASH_NODE(Place, places, address) = (Place){{address}, before, step, 0};
            before = address;
        }
    }
    return places;
}

static void note_join(const HashTable *places, Addr from, Addr to, unsigned marks)
{
    Place *place = hash_find(places, to);

    if (place && place->before != from && !hash_find(places, from))
        place->joined_by |= marks;
}

static void note_joins_inside(const HashTable *places, const CodeBlock *block, unsigned marks)
{
    for (SizeT i = 1; i < array_size(block->instructions); i++)
        note_join(places, instruction_at(block, i - 1), instruction_at(block, i), marks);
}

static void note_needs(const HashTable *places, const Step *step)
{
    Addr end =
        any_next_has(step, IS_LIVE) || step->does & DOES_RETURN ? step->block->end : step->last_use;

    for (SizeT i = 0; i < array_size(step->block->instructions); i++) {
        Place *place = hash_find(places, instruction_at(step->block, i));

        if (place && place->node.key < end)
            place->joined_by |= IS_NEEDED;
    }
}

static void note_joins(const HashTable *places, const Array *blocks, const Array *flow)
{
    for (SizeT i = 0; i < array_size(blocks); i++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, blocks, i);
        Addr to;

        note_joins_inside(places, block, IS_ANY);
        for (UInt number = 0; (to = code_successor(block, number)); number++)
            note_join(places, block->last, to, IS_ANY);
    }
    for (SizeT i = 0; i < array_size(flow); i++) {
        const Step *step = step_at(flow, i);
        unsigned marks = marks_after(step);

        /* A way that has stored the pointer need not release it, whatever else it has done. */
        marks = marks & IS_SETTLED ? IS_SETTLED : marks;
        note_joins_inside(places, step->block, marks);
        if (step->marks & IS_LIVE)
            note_needs(places, step);
        for (SizeT j = 0; j < array_size(step->next); j++)
            note_join(places, step->block->last, step_at(step->next, j)->block->node.key, marks);
    }
}

/* How many places the window has. Compilers merge equal returns, so a way that never had the
 * pointer closes it too, unless what follows is shared clean-up: ways that owe join, or it calls.
 */
static UInt find_closing(Window *window, const HashTable *places)
{
    UInt end = 0;
    Bool is_alone = True;

    for (UInt i = 0; i < places->count; i++) {
        const Place *place = HASH_AT(Place, *places, i);
        const CodeBlock *block = place->step->block;

        /* The next round of a loop has another pointer, so the release is in this one. */
        if (place->joined_by & IS_NEEDED ||
            (window->goes_round && !(place->step->marks & IS_IN_LOOP)))
            break;
        /* One mistake must explain all the ways that lose it, so it is in what they share. */
        if (place->joined_by & IS_SETTLED &&
            !(window->has_rivals && !window->is_shared && place->joined_by & IS_OWING))
            break;
        window->is_shared |= (place->joined_by & IS_OWING) != 0;
        if (place->joined_by)
            is_alone = (place->joined_by & IS_OWING) != 0;
        is_alone |= block->how == ENDS_IN_CALL && place->node.key == block->last;
        end = is_alone ? i + 1 : end;
    }
    const Place *closing = end < places->count ? HASH_AT(Place, *places, end) : NULL;
    const CodeBlock *before = closing ? code_block_at(closing->before) : NULL;

    window->is_settled =
        window->goes_round || (closing && closing->joined_by & (IS_SETTLED | IS_NEEDED));
    window->closing = closing ? closing->node.key : 0;
    window->runs_into_it =
        before && (!window->goes_round || closing->step->marks & IS_IN_LOOP) &&
        (array_size(before->instructions) > 1 || before->end == closing->node.key);
    return end;
}

/* Whether the function can end, going from a step, without passing an instruction. */
static Bool can_avoid(Arena *arena, const Array *flow, Step *from, Addr instruction)
{
    Array *queue = NEW_ARRAY_IN(arena, Step *);
    Bool can_end = False;

    for (SizeT i = 0; i < array_size(flow); i++)
        step_at(flow, i)->marks &= ~IS_SEEN;
    array_add(queue, &from);
    for (SizeT done = 0; done < array_size(queue) && !can_end; done++) {
        const Step *step = step_at(queue, done);

        if (code_block_holds(step->block, instruction))
            continue;
        can_end = step->leaves && !array_size(step->next);
        for (SizeT i = 0; i < array_size(step->next); i++) {
            Step *next = step_at(step->next, i);

            if (!(next->marks & IS_SEEN))
                array_add(queue, &next);
            next->marks |= IS_SEEN;
        }
    }
    array_delete(queue);
    return can_end;
}

static void add_instruction(Window *window, const CodeBlock *block, Addr instruction)
{
    array_add(window->instructions,
              &(Passed){instruction, instruction == block->last ? block : NULL});
}

void window_add_block(Window *window, const CodeBlock *block)
{
    for (SizeT i = 0; i < array_size(block->instructions); i++)
        add_instruction(window, block, instruction_at(block, i));
}

static void keep_unavoidable(Arena *arena, Window *window, const Array *flow, Step *first,
                             const HashTable *places, UInt end)
{
    enum { MOST_PLACES = 600 };

    for (UInt i = 0; i < MIN(end, MOST_PLACES); i++) {
        const Place *place = HASH_AT(Place, *places, i);

        if (!can_avoid(arena, flow, first, place->node.key)) {
            const CodeBlock *block = place->step->block;

            add_instruction(window, block, place->node.key);
            window->reaches_end = place->step->leaves && place->node.key == block->last;
        }
    }
}

static void find_releases(Window *window, const Array *flow)
{
    for (SizeT i = 0; i < array_size(flow); i++) {
        const Step *step = step_at(flow, i);

        window->others_dispose |= disposes(step);
        window->others_take |= disposes(step) && step->does & ~DOES_RETURN;
        window->others_return |= disposes(step) && step->does & DOES_RETURN;
        if (disposes(step) && step->does & (DOES_RELEASE | DOES_KEEP | DOES_UNKNOWN))
            array_add(window->disposals, &step->last_use);
        if (disposes(step) && step->does & DOES_RELEASE && !(step->does & DOES_KEEP) &&
            step->marks & IS_OWING)
            array_add(window->releases, &step->block->last);
    }
}

/* A step that still owes the release, and from which the pointer can die with none. */
static Bool has_rival(const Window *window, const Array *flow)
{
    for (SizeT i = 0; i < array_size(flow); i++) {
        const Step *step = step_at(flow, i);

        if (!(step->marks & IS_LIVE) || marks_after(step) != IS_OWING ||
            step->block->last == window->step->block->last)
            continue;
        for (SizeT j = 0; j < array_size(step->next); j++) {
            const Step *next = step_at(step->next, j);

            if (!(next->marks & IS_LIVE) && (next->leaves || array_size(next->next)) &&
                !(step->marks & IS_ON_ROUTE && step->does & (DOES_KEEP | DOES_UNKNOWN)))
                return True;
        }
    }
    return False;
}

Window window_find(Arena *arena, const Array *blocks, const Array *flow, const Route *route,
                   Addr origin)
{
    Window window = {.origin = origin,
                     .instructions = NEW_ARRAY_IN(arena, Passed),
                     .releases = NEW_ARRAY_IN(arena, Addr),
                     .disposals = NEW_ARRAY_IN(arena, Addr),
                     .rest = NEW_ARRAY_IN(arena, const CodeBlock *)};
    Bool is_followed = machine_has_pointer(&step_at(flow, 0)->machine);

    window.is_result =
        machine_register(&step_at(flow, 0)->machine, ARCH_RESULT).symbol == SYMBOL_POINTER;
    for (SizeT i = 0; i < array_size(flow); i++)
        step_at(flow, i)->marks = 0;
    for (SizeT i = 0; i < array_size(route->steps); i++)
        step_at(route->steps, i)->marks = IS_ON_ROUTE;
    mark_outside(flow, origin);
    mark_live(flow);
    mark_live_blocks(arena, flow);
    if (is_followed)
        mark_owing_and_settled(flow);
    find_releases(&window, flow);

    SizeT opening = find_opening(&window, route, !is_followed);
    SizeT first = MIN(opening + (window.fork != NULL), array_size(route->steps) - 1);
    HashTable places = list_places(arena, &window, route, opening);

    for (SizeT i = opening; i < array_size(route->steps); i++)
        array_add(window.rest, &step_at(route->steps, i)->block);
    mark_loop(flow, window.opening);
    window.goes_round =
        window.fork ? (step_at(route->steps, first)->marks & IS_IN_LOOP) != 0 && first > opening
                    : any_next_has(window.step, IS_IN_LOOP);
    window.has_rivals = has_rival(&window, flow);
    note_joins(&places, blocks, flow);
    keep_unavoidable(arena, &window, flow, step_at(route->steps, first), &places,
                     find_closing(&window, &places));
    return window;
}
