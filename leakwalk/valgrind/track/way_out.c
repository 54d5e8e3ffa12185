#include "valgrind/track/way_out.h"

#include "record/track/pointers/traces.h"
#include "valgrind/code/functions.h"
#include "valgrind/track/path_reader.h"
#include "valgrind/track/way_lines.h"

/* What has been read of one function. */
typedef struct {
    Addr start, entry;
    Locations copies;
    const Array *blocks;
    Route route;
    Window window;
} Reading;

ContextId context_of_instruction(ContextId callers, Addr instruction)
{
    return trace_child(callers, call_of_instruction(instruction)->id);
}

static ContextId list_of(const Array *instructions)
{
    ContextId list = CONTEXT_ROOT;

    for (SizeT i = 0; i < array_size(instructions); i++)
        list = context_of_instruction(list, *ARRAY_AT(Addr, instructions, i));
    return array_size(instructions) ? list : CONTEXT_UNKNOWN;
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
    reading->window = window_find(arena, reading->blocks, flow, &reading->route);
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

    if (reading->start == reading->entry)
        return window->last_emptying ?: reading->start;
    /* An inlined call has put it in a local of its caller's, which has not looked at it. */
    if (!window->last_user && !window->others_dispose && reading->entry)
        return reading->entry;
    return reading->start - 1 - ARCH_THUMB_BIT;
}

static Grade grade_of(const Window *window, Choice choice)
{
    /* It did its part: it stored the pointer, or gave up a counted reference. */
    if (window->is_stored || last_user_does(window, DOES_RELEASE))
        return GRADE_NONE;
    return window->is_certain && window->others_dispose && choice.is_narrow &&
                   !window->has_rivals && !last_user_does(window, DOES_EMPTY)
               ? GRADE_SURE
               : GRADE_LIKELY;
}

static void conclude(WayOut *way, Reading *reading)
{
    Window *window = &reading->window;

    way->since = owner_of(reading);
    window->opening =
        window->opening
            ?: reading->start - (reading->start != reading->entry) * (1 + ARCH_THUMB_BIT);
    Choice choice = way_lines_choose(window, reading->blocks, way->since);

    way->place = choice.instruction;
    way->line = choice.line;
    way->grade = grade_of(window, choice);
    way->releases = list_of(window->releases);
    way->is_used = window->last_user || window->others_dispose;
    way->is_unseen = !window->last_user && window->opens_at_branch &&
                     window->step == step_at(reading->route.steps, 0);
}

/* A function that lowers a count, and does not free the block, is not at fault. */
static Bool is_at_fault(const Window *window)
{
    return window->last_emptying ||
           (array_size(window->releases) && !window->is_changed &&
            !last_user_does(window, DOES_RELEASE | DOES_KEEP) && window->opens_at_branch);
}

/* Follows the pointer into a callee, and on into any that it is handed to. `way` has the calls that
 * lead to the first, and gets the answer if one of them is at fault. */
static void follow_hand_over(Arena *arena, WayOut *way, Addr callee, Locations arguments)
{
    WayOut inner = *way;
    Reading reading;

    while (read_function(arena, &reading, callee, arguments, (FramePath){.entry = callee})) {
        const Step *giver = reading.window.last_user;

        if (is_at_fault(&reading.window)) {
            conclude(&inner, &reading);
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

WayOut way_out_find(Addr start, Locations copies, FramePath path)
{
    WayOut way = {0};
    Reading reading;

    if (read_function(&scratch, &reading, start, copies, path))
        conclude(&way, &reading);
    if (way.place && was_handed_over(&reading.window) &&
        reading.window.last_user == reading.window.step) {
        const Step *giver = reading.window.last_user;
        WayOut inner = {.calls = {giver->block->last}, .call_count = 1};

        follow_hand_over(&scratch, &inner, giver->callee, giver->arguments);
        way = inner.place ? inner : way;
    }
    arena_clear(&scratch);
    return way;
}

WayOut way_out_of_callee(Addr call, Addr callee, Locations arguments)
{
    WayOut way = {.calls = {call}, .call_count = 1};

    follow_hand_over(&scratch, &way, callee, arguments);
    arena_clear(&scratch);
    return way;
}

void way_out_fill_note(const WayOut *way, ContextId callers, Note *note)
{
    for (UInt i = 0; i < way->call_count; i++)
        callers = context_of_instruction(callers, way->calls[i]);
    note->context = context_of_instruction(callers, way->place);
    note->evidence.grade = way->grade;
    note->evidence.since = context_of_instruction(callers, way->since);
    note->evidence.releases = way->releases;
    note->evidence.line = way->line;
}
