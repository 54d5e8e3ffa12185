#include "valgrind/track/way_out.h"

#include "record/track/pointers/traces.h"
#include "valgrind/code/functions.h"
#include "valgrind/track/path_reader.h"
#include "valgrind/track/scope.h"
#include "valgrind/track/tracker.h"
#include "valgrind/track/way_lines.h"

/* What has been read of one function. */
typedef struct {
    Addr start, entry;
    Locations copies;
    const Array *blocks;
    Route route;
    Window window;
    Bool is_loaded; /* The function took the pointer from memory. */
} Reading;

ContextId context_of_instruction(ContextId callers, Addr instruction)
{
    return trace_child(callers, call_of_instruction(instruction)->id);
}

ContextId contexts_of_instructions(const Array *instructions)
{
    ContextId list = CONTEXT_ROOT;

    for (SizeT i = 0; i < array_size(instructions); i++)
        list = context_of_instruction(list, *ARRAY_AT(Addr, instructions, i));
    return array_size(instructions) ? list : CONTEXT_UNKNOWN;
}

Addr entry_of_caller(ContextId context)
{
    ContextId parent = context_by_id(context)->parent;

    return context_is_root(parent) || context_call(parent)->key.flags
               ? 0
               : context_call(parent)->key.target;
}

/* False if the code cannot be followed. */
static Bool read_function(Arena *arena, Reading *reading, Addr start, Locations copies,
                          FramePath path)
{
    const Array *flow = flow_from(arena, start, copies);

    path.entry = path.entry ?: function_at(start).entry;
    *reading =
        (Reading){start, path.entry, copies, .blocks = code_blocks_from(arena, start, path.entry)};
    reading->route = route_find(arena, flow, path_read_back(arena, reading->blocks, path, start));
    if (!array_size(reading->route.steps))
        return False;
    reading->window = window_find(arena, reading->blocks, flow, &reading->route,
                                  start == path.entry ? 0 : call_before(start));
    return True;
}

static Bool last_user_does(const Window *window, unsigned what)
{
    return window->last_user && window->last_user->does & what;
}

/* The last code to get the pointer was to release it, if it does on other ways, or if it releases
 * what the block points at. */
static Bool was_handed_over(const Window *window)
{
    return last_user_does(window, DOES_RELEASE | DOES_EMPTY) && window->last_user->callee;
}

/* An instruction in the source function that owned the pointer. */
static Addr owner_of(const Reading *reading)
{
    const Window *window = &reading->window;
    Addr owner = window->origin ?: reading->start;

    if (window->last_emptying && (reading->start == reading->entry || reading->is_loaded))
        return window->last_emptying;
    /* An inlined call has put it in a local of its caller's, which has not looked at it. */
    if (!window->last_user && !window->others_dispose && reading->entry && !reading->is_loaded)
        return reading->entry;
    /* An inlined call that releases it on other ways has taken it over. */
    for (SizeT i = 0; i < array_size(window->releases) && window->fork; i++) {
        Addr release = *ARRAY_AT(Addr, window->releases, i);

        if (reading->start == reading->entry &&
            !scope_frames_of_headers(call_of_instruction(release)) &&
            scope_shared_depth(window->opening, release) >
                scope_shared_depth(window->opening, owner))
            owner = release;
    }
    return owner;
}

static Grade grade_of(const Window *window, Choice choice)
{
    /* It did its part: it stored the pointer, or gave up a counted reference. */
    if (window->is_stored || last_user_does(window, DOES_RELEASE))
        return GRADE_NONE;
    /* A callee that has had the address of its variable may be the one at fault. */
    return window->is_certain && window->others_dispose && choice.is_narrow && !window->was_lent &&
                   !window->has_rivals && !last_user_does(window, DOES_EMPTY)
               ? GRADE_SURE
               : GRADE_LIKELY;
}

/* A function that lowers a count, and does not free the block, owes nothing. */
static Bool is_owed(const Window *window)
{
    return array_size(window->releases) && !window->is_changed &&
           !last_user_does(window, DOES_RELEASE | DOES_KEEP) && window->fork;
}

static void conclude(Arena *arena, WayOut *way, Reading *reading)
{
    Window *window = &reading->window;

    window->opening = window->opening ?: window->origin ?: reading->start;
    way->since = owner_of(reading);
    window->passes_headers = reading->is_loaded;
    Choice choice = way_lines_choose(arena, window, reading->blocks, way->since);

    way->place = choice.instruction;
    way->line = choice.line;
    way->passed = choice.passed;
    way->grade = grade_of(window, choice);
    way->releases = contexts_of_instructions(window->releases);
    way->is_used = window->last_user || window->others_dispose;
    way->is_only_result = way->is_used && !window->last_user && !window->others_take;
    way->is_unseen =
        !window->last_user && window->fork && window->step == step_at(reading->route.steps, 0);
    way->handed_to = window->last_user ? window->last_user->callee : 0;
    way->is_emptied = window->last_emptying != 0;
    way->is_owed = is_owed(window);
}

/* Follows the pointer into a callee, and on into any that it is handed to. `way` has the calls that
 * lead to the first, and gets the answer if one of them is at fault. */
static void follow_hand_over(Arena *arena, WayOut *way, Addr callee, Locations arguments)
{
    WayOut inner = *way;
    Reading reading;

    while (read_function(arena, &reading, callee, arguments, (FramePath){.entry = callee})) {
        const Step *giver = reading.window.last_user;

        if (reading.window.last_emptying || is_owed(&reading.window)) {
            conclude(arena, &inner, &reading);
            inner.grade = GRADE_LIKELY;
            *way = inner;
        }
        if (!was_handed_over(&reading.window) || inner.call_count == WAY_OUT_MOST_CALLS)
            break;
        inner.calls[inner.call_count++] = giver->block->last;
        callee = giver->callee;
        arguments = giver->arguments;
    }
}

/* A walk that is abandoned leaves it to be cleared the next time. */
static Arena scratch;

static WayOut find(Addr start, Locations copies, FramePath path, Bool is_loaded, Bool follows)
{
    WayOut way = {0};
    Reading reading;

    if (read_function(&scratch, &reading, start, copies, path)) {
        reading.is_loaded = is_loaded;
        conclude(&scratch, &way, &reading);
    }
    if (way.place && follows && was_handed_over(&reading.window) &&
        reading.window.last_user == reading.window.step) {
        const Step *giver = reading.window.last_user;
        WayOut inner = {.calls = {giver->block->last}, .call_count = 1};

        follow_hand_over(&scratch, &inner, giver->callee, giver->arguments);
        way = inner.place ? inner : way;
    }
    arena_rewind(&scratch);
    return way;
}

WayOut way_out_find(Addr start, Locations copies, FramePath path)
{
    return find(start, copies, path, False, True);
}

WayOut way_out_of_loaded(Addr start, Locations copies, FramePath path)
{
    return find(start, copies, path, True, True);
}

WayOut way_out_within(Addr start, Locations copies, FramePath path)
{
    return find(start, copies, path, False, False);
}

Bool way_out_add_caller(WayOut *way, Addr call)
{
    if (way->call_count == WAY_OUT_MOST_CALLS)
        return False;
    VG_(memmove)(way->calls + 1, way->calls, way->call_count++ * sizeof(Addr));
    way->calls[0] = call;
    return True;
}

WayOut way_out_of_callee(Addr call, Addr callee, Locations arguments)
{
    WayOut way = {.calls = {call}, .call_count = 1};

    follow_hand_over(&scratch, &way, callee, arguments);
    arena_rewind(&scratch);
    return way;
}

void way_out_fill_note(const WayOut *way, ContextId callers, Note *note)
{
    for (UInt i = 0; i < way->call_count; i++)
        callers = context_of_instruction(callers, way->calls[i]);
    note->context = context_of_instruction(callers, way->place);
    note->passed = way->passed;
    note->evidence.grade = way->grade;
    note->evidence.since = context_of_instruction(callers, way->since);
    note->evidence.releases = way->releases;
    note->evidence.line = way->line;
}
