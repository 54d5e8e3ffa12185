#include "valgrind/track/teardown.h"

#include "core/blame/symbols.h"
#include "valgrind/track/field_uses.h"
#include "valgrind/track/release_names.h"
#include "valgrind/track/switch_arms.h"
#include "valgrind/track/way_lines.h"

enum { DEEPEST_CALL = 2 };
#define FAR (~(UWord)0)

/* A walk that is abandoned leaves it to be cleared the next time. */
static Arena scratch;

typedef struct {
    CallReading reading;
    Value holder;
    const Array *uses; /* Of FieldUse. */
    Word lost;         /* The offset of the lost pointer. */
    Word stride;       /* Of the holder's elements, if it is an array of structs. Or 0. */
    HolderBytes bytes;
    UInt depth;
} Search;

static const FieldUse *use_at(const Search *search, SizeT index)
{
    return array_at(search->uses, index);
}

/* How far a field is before the lost one. */
static Word before_lost(const Search *search, const FieldUse *use)
{
    return search->stride ? search->lost % search->stride - use->offset % search->stride
                          : search->lost - use->offset;
}

static UWord distance_of(const Search *search, const FieldUse *use)
{
    return MAX(before_lost(search, use), -before_lost(search, use));
}

/* An instruction that moves two words at once is no loop. */
static Bool are_rounds_of_loop(Spot one, Spot other)
{
    return one.instruction == other.instruction && one.position != other.position;
}

static Bool is_given_to(const FieldUse *use, Addr callee)
{
    return use->is_embedded && use->given->callee == callee;
}

/* The least distance between two fields that one instruction, or else one function, is used on. */
static Word least_step(const Search *search, Addr callee)
{
    Word least = 0;

    for (SizeT i = 0; i < array_size(search->uses); i++) {
        const FieldUse *one = use_at(search, i);
        Bool may_be_one = callee ? is_given_to(one, callee) : !one->is_embedded;

        for (SizeT j = 0; may_be_one && j < array_size(search->uses); j++) {
            const FieldUse *other = use_at(search, j);
            Word step = one->offset - other->offset;

            if (step > 0 && (!least || step < least) &&
                (callee ? is_given_to(other, callee) : are_rounds_of_loop(one->spot, other->spot)))
                least = step;
        }
    }
    return least;
}

static Bool is_released(const FieldUse *use)
{
    if (use->is_embedded)
        return use->offset > 0 ||
               flow_through_call(&scratch, use->given->callee, use->given->location) & DOES_EMPTY;
    return use->given && flow_through_call(&scratch, use->given->callee, use->given->location) &
                             (DOES_RELEASE | DOES_EMPTY | DOES_UNKNOWN);
}

/* The call that is given the whole holder is no neighbour of any one field. */
static Bool is_neighbour(const FieldUse *use)
{
    return (use->offset > 0 || !use->is_embedded) && is_released(use);
}

static Teardown found_at(const Search *search, Choice choice, Addr since, UWord distance)
{
    Array *releases = NEW_ARRAY_IN(&scratch, Addr);

    for (SizeT i = 0; i < array_size(search->uses); i++) {
        const FieldUse *use = use_at(search, i);

        if (use->spot.is_on_route && before_lost(search, use) && is_neighbour(use))
            array_add(releases, &use->given->spot.instruction);
    }
    return (Teardown){{choice.instruction, choice.line, choice.passed, GRADE_LIKELY,
                       .releases = contexts_of_instructions(releases), .since = since},
                      NOTE_FIELD_LEFT,
                      .distance = distance};
}

/* The instructions that are no part of one field's release: the others', and the holder's own. */
static Array *others_than(const Search *search, const FieldUse *neighbour)
{
    const CallReading *reading = &search->reading;
    Array *others = NEW_ARRAY_IN(&scratch, Addr);
    Addr source = field_uses_source_of(reading, search->holder);

    for (SizeT i = 0; i < array_size(search->uses); i++) {
        const FieldUse *use = use_at(search, i);

        if (use->offset != neighbour->offset && is_neighbour(use))
            array_add(others, &use->given->spot.instruction);
    }
    array_add(others, &route_block(reading, array_size(reading->route) - 1)->block->last);
    if (source)
        array_add(others, &source);
    return others;
}

static Teardown beside(const Search *search, const FieldUse *use, UWord distance)
{
    Bool is_after = before_lost(search, use) >= use->is_store;
    Addr instruction =
        is_after && use->given ? use->given->spot.instruction : use->spot.instruction;
    const Array *blocks = search->reading.blocks;
    Addr since = use->spot.instruction;
    Choice choice =
        is_after && !search->stride
            ? way_lines_past_guards(&scratch, instruction, others_than(search, use), blocks, since)
            : (Choice){0};

    if (!choice.instruction)
        choice = way_lines_beside(&scratch, instruction, is_after, blocks, since);
    return found_at(search, choice, since, distance);
}

/* The route's nearest, among its positions from `first` up to `end`. Fields are mostly released in
 * order, so one before the lost one is best. */
static const FieldUse *nearest_neighbour(const Search *search, UInt first, UInt end)
{
    const FieldUse *best = NULL;

    for (SizeT i = 0; i < array_size(search->uses); i++) {
        const FieldUse *use = use_at(search, i);

        if (!use->spot.is_on_route || use->spot.position < first || use->spot.position >= end ||
            !is_neighbour(use))
            continue;
        if (!best || distance_of(search, use) * 2 + (before_lost(search, use) < 0) <
                         distance_of(search, best) * 2 + (before_lost(search, best) < 0))
            best = use;
    }
    return best;
}

/* The route's own arm of a branch, of which another arm releases a field. */
static Teardown in_arm_of(const Search *search, UInt position, UWord distance)
{
    const CallReading *reading = &search->reading;
    const RouteBlock *fork = route_block(reading, position);
    UInt last = array_size(reading->route) - 1;
    UInt end = fork->rejoined > position && !fork->has_other_end ? fork->rejoined : last + 1;
    const FieldUse *neighbour = nearest_neighbour(search, position + 1, end);
    Window window = {.opening = fork->block->last,
                     .fork = fork->block,
                     .taken = route_block(reading, position + 1)->block->node.key,
                     .instructions = NEW_ARRAY_IN(&scratch, Passed),
                     .is_settled = True,
                     .is_one_arm = True,
                     .passes_headers = True};
    Addr since = fork->block->last;

    for (UInt at = position + 1; at < end; at++)
        window_add_block(&window, route_block(reading, at)->block);
    window.closing = end <= last ? route_block(reading, end)->block->node.key : 0;
    Choice choice = way_lines_choose(&scratch, &window, reading->blocks, since);
    Teardown found =
        neighbour ? beside(search, neighbour, distance) : found_at(search, choice, since, distance);

    found.is_in_switch = choice.is_in_switch;
    /* The arm is an inlined call, which frees the holder. */
    if (!neighbour && choice.instruction == route_block(reading, last)->block->last && !choice.line)
        found.way.since = field_uses_source_of(reading, search->holder) ?: choice.instruction;
    return found;
}

/* It follows the pointer from its load, as that of a local. */
static Teardown after_load(const Search *search, const FieldUse *use)
{
    const CallReading *reading = &search->reading;
    const RouteBlock *at = route_block(reading, use->spot.position);
    Locations copies = machine_registers_with(&at->machine, use->value);
    WayOut way = {0};

    if (!locations_are_empty(copies) && use->spot.position + 1 < array_size(reading->route))
        way = way_out_of_loaded(route_block(reading, use->spot.position + 1)->block->node.key,
                                copies, reading->path);
    if (!way.place || !way.is_used)
        return beside(search, use, 1);
    way.grade = MIN(way.grade, GRADE_LIKELY);
    return (Teardown){way, way.call_count ? NOTE_NOT_CONSUMED : NOTE_FIELD_LEFT, .distance = 1};
}

static Bool is_freed_by_call(const FieldUse *use)
{
    return use->given &&
           (!use->given->callee ||
            flow_through_call(&scratch, use->given->callee, use->given->location) & DOES_RELEASE);
}

/* The function has code for the lost field. */
static Teardown at_own_code(const Search *search, const FieldUse *use)
{
    const Argument *given = use->given;

    Teardown innocent = {.distance = FAR, .has_released_it = True};

    if (is_freed_by_call(use) && !given->spot.is_on_route)
        return use->spot.is_on_route && field_uses_write_through(&search->reading, use->value)
                   ? innocent
                   : in_arm_of(search, given->spot.position, 0);
    WayOut way = given && given->callee && given->spot.is_on_route
                     ? way_out_of_callee(given->spot.instruction, given->callee, given->location)
                     : (WayOut){0};

    if (way.place)
        return (Teardown){way, NOTE_NOT_CONSUMED, .distance = 0};
    if (!is_freed_by_call(use))
        return use->is_store ? beside(search, use, 1) : after_load(search, use);
    return innocent;
}

/* What tells most of the lost field: a release on the route, or one in the nearest arm, or else the
 * route's last store or load. */
static const FieldUse *own_code(const Search *search)
{
    const FieldUse *found = NULL;
    UInt best = 0;

    for (SizeT i = 0; i < array_size(search->uses); i++) {
        const FieldUse *use = use_at(search, i);

        if (use->is_embedded || before_lost(search, use))
            continue;
        UInt weight = is_freed_by_call(use) ? 3 + use->given->spot.is_on_route
                      : use->is_store       ? 2
                                            : use->spot.is_on_route && use->value.symbol;

        if (weight && weight >= best) {
            best = weight;
            found = use;
        }
    }
    return found;
}

static Teardown search_argument(FramePath path, Locations argument, Word offset, HolderBytes bytes,
                                UInt depth);

/* Such a call would give the same answer, and the later one is taken. */
static Bool is_repeated_later(const Search *search, SizeT index)
{
    const FieldUse *use = use_at(search, index);

    while (++index < array_size(search->uses)) {
        const FieldUse *later = use_at(search, index);

        if (later->spot.is_on_route && is_given_to(later, use->given->callee) &&
            later->offset == use->offset &&
            locations_overlap(later->given->location, use->given->location))
            return True;
    }
    return False;
}

/* A destructor that is given the whole holder answers for all of it. Any other callee may have only
 * a part, and one that releases nothing and has no code for the field may only use it. */
static Bool is_in_reach(const FieldUse *call, const Teardown *inner)
{
    ReleaseName name = release_name_of(call->given->callee);

    if (!call->offset &&
        (name >= NAMED_TO_FREE_SOME || (name && !context_is_root(inner->way.releases))))
        return True;
    return inner->distance <= TEARDOWN_REACH &&
           (!inner->distance || !context_is_root(inner->way.releases) ||
            name >= NAMED_TO_FREE_SOME);
}

/* Recursion is bounded by DEEPEST_CALL. */
static Teardown best_of_callees(const Search *search)
{
    Teardown best = {.distance = FAR};

    for (SizeT i = 0; search->depth < DEEPEST_CALL && i < array_size(search->uses); i++) {
        const FieldUse *use = use_at(search, i);
        const Argument *call = use->given;
        Word inside = before_lost(search, use);

        if (!use->is_embedded || !use->spot.is_on_route || !call->callee || inside < 0 ||
            is_repeated_later(search, i) ||
            inside >= (least_step(search, call->callee) ?: inside + 1) ||
            !(flow_through_call(&scratch, call->callee, call->location) & DOES_EMPTY))
            continue;
        Teardown inner =
            search_argument((FramePath){.entry = call->callee}, call->location, inside,
                            holder_bytes_from(&search->bytes, use->offset), search->depth + 1);

        if (inner.way.place && inner.distance <= best.distance && is_in_reach(use, &inner) &&
            way_out_add_caller(&inner.way, call->spot.instruction))
            best = inner;
    }
    return best;
}

/* A switch chooses the fields that a holder has, if it comes after the holder is read. Otherwise
 * the holder's free may be shared by several arms, and have the line of another. */
static UInt choosing_switch(const Search *search)
{
    const CallReading *reading = &search->reading;
    UInt position = field_uses_last_switch(reading);

    return position < array_size(reading->route) &&
                   (route_block(reading, position)->has_other_end ||
                    (array_size(search->uses) && use_at(search, 0)->spot.position <= position))
               ? position
               : ~0U;
}

/* Whether the route goes through the fields in their order, where the lost one comes. */
static Bool is_in_order_at(const Search *search, const FieldUse *nearest)
{
    Word before = before_lost(search, nearest);
    const FieldUse *next = NULL;

    for (SizeT i = 0; i < array_size(search->uses) && !next; i++) {
        const FieldUse *use = use_at(search, before > 0 ? i : array_size(search->uses) - 1 - i);

        if (use->spot.is_on_route && (before > 0 ? use > nearest : use < nearest) &&
            use->offset != nearest->offset && is_neighbour(use))
            next = use;
    }
    if (!next)
        return before > 0 || distance_of(search, nearest) <= sizeof(Addr);
    return (before_lost(search, next) > 0) != (before > 0) &&
           distance_of(search, nearest) <= TEARDOWN_REACH;
}

/* Order is no evidence in a teardown that goes back and forth. */
static Bool keeps_to_order(const Search *search)
{
    const FieldUse *before = NULL;

    for (SizeT i = 0; i < array_size(search->uses) && !search->stride; i++) {
        const FieldUse *use = use_at(search, i);

        if (!use->spot.is_on_route || !is_neighbour(use))
            continue;
        if (before && use->offset < before->offset && use->spot.position > before->spot.position)
            return False;
        before = use;
    }
    return True;
}

/* With no order to go by, all that is known is that the release goes before the way out. */
static Teardown by_nearest(const Search *search, const FieldUse *nearest)
{
    Addr at = nearest->spot.instruction;
    Choice way_out = is_in_order_at(search, nearest) && keeps_to_order(search)
                         ? (Choice){0}
                         : way_lines_way_out_after(&scratch, at, search->reading.blocks);

    return way_out.instruction ? found_at(search, way_out, at, distance_of(search, nearest))
                               : beside(search, nearest, distance_of(search, nearest));
}

/* With no neighbour on the route, the arm that has the nearest shows which branch chooses. */
static Teardown by_neighbours(const Search *search)
{
    const FieldUse *best = nearest_neighbour(search, 0, ~0U);
    const FieldUse *in_arm = NULL;
    UInt position = choosing_switch(search);

    for (SizeT i = 0; i < array_size(search->uses); i++) {
        const FieldUse *use = use_at(search, i);

        if (!use->spot.is_on_route && is_neighbour(use) &&
            (!in_arm || distance_of(search, use) + (before_lost(search, use) < 0) <=
                            distance_of(search, in_arm)))
            in_arm = use;
    }
    if (in_arm && distance_of(search, in_arm) <= TEARDOWN_REACH &&
        (!best || distance_of(search, in_arm) < distance_of(search, best))) {
        Teardown found = in_arm_of(search, in_arm->spot.position, distance_of(search, in_arm));

        return found.is_in_switch ? found : beside(search, in_arm, found.distance);
    }
    if (best)
        return by_nearest(search, best);
    return position != ~0U ? in_arm_of(search, position, FAR - 1) : (Teardown){.distance = FAR};
}

/* An answer that is in the wrong arm of a switch has the line of code that the arms share. */
static Teardown in_true_arm(const Search *search, Teardown found)
{
    if (found.way.call_count || found.has_released_it)
        return found;
    TakenArm taken = switch_arms_find(&search->reading, search->uses, &search->bytes);

    if (!taken.chooser)
        return found;
    UInt line = found.way.line
                    ?: found.way.place ? scope_line_of(&taken.scope, found.way.place)
                                       : 0;
    Bool is_in_switch = line >= taken.scope.line && line <= statement_last_line(taken.chooser);

    /* clang gives no line to code that it has merged. */
    if (found.way.place && !found.is_in_switch && !is_in_switch &&
        symbols_of_call(call_of_instruction(found.way.place))[0]->line)
        return found;
    if (line < taken.arm.first || line > taken.arm.last)
        found = found_at(search, scope_choose_line(&taken.scope, taken.arm.way_out), taken.scope.at,
                         MIN(found.distance, FAR - 1));
    found.is_in_switch = True;
    return found;
}

static Teardown search_holder(Search *search, Value holder)
{
    search->holder = holder;
    search->uses = field_uses_of(&search->reading, holder);
    search->stride = least_step(search, 0);
    const FieldUse *own = own_code(search);
    const FieldUse *neighbour = nearest_neighbour(search, 0, ~0U);

    /* All the fields may be cleared at once, at the end. */
    if (own && own->is_store && neighbour && distance_of(search, neighbour) <= TEARDOWN_REACH)
        own = NULL;
    Teardown found = in_true_arm(search, own ? at_own_code(search, own) : by_neighbours(search));
    Teardown inner = found.distance && !found.has_released_it ? best_of_callees(search) : found;

    return inner.distance < found.distance ? inner : found;
}

static Teardown search_argument(FramePath path, Locations argument, Word offset, HolderBytes bytes,
                                UInt depth)
{
    Search search = {.lost = offset, .bytes = bytes, .depth = depth};
    Machine start = machine_start_naming();
    Value holder = machine_argument(&start, argument);

    return holder.symbol && field_uses_read_route(&scratch, &search.reading, path)
               ? search_holder(&search, holder)
               : (Teardown){.distance = FAR};
}

Teardown teardown_of_argument(FramePath path, Locations argument, Word offset,
                              const HolderBytes *bytes)
{
    Teardown found =
        search_argument(path, argument, offset, holder_bytes_from(bytes, 0), DEEPEST_CALL);

    arena_rewind(&scratch);
    return found;
}

static void describe_holder(Teardown *found, const Search *search, Value holder)
{
    found->is_argument = symbol_is_argument(holder.symbol);
    found->header = -holder.offset;
    found->since = field_uses_source_of(&search->reading, holder);
    found->knows_holder = found->since != 0;
    for (SizeT i = 0; i < array_size(search->uses); i++) {
        const FieldUse *use = use_at(search, i);

        found->knows_holder |= !use->is_embedded && use->offset >= found->header;
    }
    found->is_read = found->is_argument || found->knows_holder;
}

Teardown teardown_before_free(FramePath path, Word offset, const HolderBytes *bytes)
{
    Search search = {.lost = offset, .bytes = *bytes};
    Teardown found = {.distance = FAR};
    Value holder = field_uses_read_route(&scratch, &search.reading, path)
                       ? field_uses_freed_last(&search.reading)
                       : (Value){0};

    if (holder.symbol) {
        found = search_holder(&search, holder);
        describe_holder(&found, &search, holder);
    }
    arena_rewind(&scratch);
    return found;
}
