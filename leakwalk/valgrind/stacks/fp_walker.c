/* A function that keeps no frame pointer leaves its caller's in the register. Following that would
 * skip the caller without a sign, so each function's prologue is checked first. */
#include "valgrind/stacks/walkers.h"

#include "valgrind/arch/arch.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/platform/registers.h"

typedef struct {
    HashNode node; /* Keyed by return address. */
    DiEpoch epoch;
    Bool follows_call;
    Bool named;
    Bool keeps_frame_pointer; /* Known only if `named`. */
    FrameLayout layout;
} PathInFolder;

static Bool layout_between(Addr entry, Addr return_address, FrameLayout *layout)
{
    enum { LONGEST_PROLOGUE = 512 };
    Addr end = MIN(return_address, entry + LONGEST_PROLOGUE);

    return entry < return_address && program_can_read(entry, end - entry) &&
           arch_frame_layout(entry, end, layout);
}

static const PathInFolder *path_in_folder(Addr return_address)
{
    static HashTable places;
    DiEpoch now = VG_(current_DiEpoch)();

    PathInFolder *place = hash_find(&places, return_address);

    if (place && place->epoch.n == now.n)
        return place;
    if (!arch_follows_call(return_address) && !object_at(return_address))
        return NULL;
    place = HASH_NODE(PathInFolder, places, return_address);

    Function function = function_at(arch_call_address(return_address));
    place->epoch = now;
    place->follows_call = arch_follows_call(return_address);
    place->named = function.name != NULL;
    place->keeps_frame_pointer =
        place->named && layout_between(function.entry, return_address, &place->layout);
    return place;
}

typedef struct {
    Addr return_address, fp;
    Addr low, high; /* What is left of the stack, all readable. */
} Cursor;

static Bool read_frame(Cursor *cursor, FrameLayout layout)
{
    Addr saved_fp = cursor->fp + layout.saved_fp;
    Addr saved_return = cursor->fp + layout.return_address;

    if (!VG_IS_WORD_ALIGNED(cursor->fp) || saved_fp < cursor->low || saved_return < saved_fp ||
        saved_return >= cursor->high)
        return False;
    cursor->fp = *(const Addr *)saved_fp;
    cursor->return_address = *(const Addr *)saved_return;
    cursor->low = saved_return + sizeof(Addr);

    const PathInFolder *caller = path_in_folder(cursor->return_address);
    return caller && caller->follows_call;
}

/* Whether the code from `entry` to `inside` is one function that has the given frame: its prologue
 * comes first, and no other follows. */
static Bool is_one_function(Addr entry, Addr inside, FrameLayout expected)
{
    enum { LONGEST_FUNCTION = 1 << 16, SHORTEST_PROLOGUE = 4 };
    FrameLayout layout;
    Addr body = entry + SHORTEST_PROLOGUE;

    if (inside - entry > LONGEST_FUNCTION || !program_can_read(entry, inside - entry) ||
        !layout_between(entry, inside, &layout) || VG_(memcmp)(&layout, &expected, sizeof layout))
        return False;
    while (!arch_frame_layout(entry, body, &layout))
        body += SHORTEST_PROLOGUE;
    for (; body < inside; body += SHORTEST_PROLOGUE) {
        if (arch_frame_layout(body, MIN(inside, body + 2 * SHORTEST_PROLOGUE), &layout))
            return False;
    }
    return True;
}

/* With no symbol, a frame is believed if the call that it points back at leads to this function. */
static Bool step_unnamed(Cursor *cursor)
{
    static const FrameLayout usual[] = {{0, sizeof(Addr)}, {-(Int)sizeof(Addr), 0}};

    for (UInt i = 0; i < COUNT_OF(usual); i++) {
        Cursor outer = *cursor;

        if (read_frame(&outer, usual[i]) &&
            is_one_function(arch_direct_callee(outer.return_address), cursor->return_address,
                            usual[i])) {
            *cursor = outer;
            return True;
        }
    }
    return False;
}

static Bool step(Cursor *cursor)
{
    const PathInFolder *place = path_in_folder(cursor->return_address);

    if (!place)
        return False;
    if (!place->named)
        return step_unnamed(cursor);
    return place->keeps_frame_pointer && read_frame(cursor, place->layout);
}

void walk_frame_pointers(WalkStart start, UInt most, Walk *walk)
{
    const NSegment *stack = VG_(am_find_nsegment)(start.sp);
    Cursor cursor = {start.return_address, *register_at(state_of(start.thread), ARCH_FP), start.sp,
                     0};

    if (stack && stack->kind == SkAnonC && stack->hasR)
        cursor.high = stack->end;
    walk->count = 0;
    do
        walk->calls[walk->count++] = (CallKey){.return_address = cursor.return_address};
    while (walk->count < most && step(&cursor));
    walk->whole = cursor.fp == 0;
}
