#include "valgrind/track/route.h"

static const CodeBlock *block_at(const Array *blocks, SizeT index)
{
    return *ARRAY_AT(const CodeBlock *, blocks, index);
}

/* Breadth first, to a step in the block `goal` or, if that is NULL, to the function's end. */
static Step *search(Arena *arena, const Array *flow, Step *from, const CodeBlock *goal,
                    unsigned avoided)
{
    Array *queue = NEW_ARRAY_IN(arena, Step *);

    for (SizeT i = 0; i < array_size(flow); i++)
        step_at(flow, i)->came_from = NULL;
    from->came_from = from;
    array_add(queue, &from);
    for (SizeT done = 0; done < array_size(queue); done++) {
        Step *step = step_at(queue, done);

        if (step->block == goal)
            return step;
        if (step->does & avoided)
            continue;
        if (!goal && step->leaves)
            return step;
        for (SizeT i = 0; i < array_size(step->next); i++) {
            Step *next = step_at(step->next, i);

            if (!next->came_from && code_may_have_gone(step->block, next->block->node.key)) {
                next->came_from = step;
                array_add(queue, &next);
            }
        }
    }
    return NULL;
}

/* Takes the route on from its last step. False if there is no way. */
static Bool guess_on(Arena *arena, const Array *flow, Array *route, const CodeBlock *goal)
{
    static const unsigned avoided[] = {DOES_RELEASE | DOES_KEEP | DOES_RETURN, DOES_RELEASE, 0};
    Step *from = *(Step **)array_last(route);
    Step *found = NULL;

    for (UInt i = 0; i < COUNT_OF(avoided) && !found; i++)
        found = search(arena, flow, from, goal, avoided[i]);
    Array *back = NEW_ARRAY_IN(arena, Step *);

    for (Step *step = found; step && step != from; step = step->came_from)
        array_add(back, &step);
    for (SizeT i = array_size(back); i-- > 0;)
        array_add(route, array_at(back, i));
    return found != NULL;
}

static Bool go_to(Array *route, const CodeBlock *block)
{
    const Step *from = *(Step **)array_last(route);

    for (SizeT i = 0; i < array_size(from->next); i++) {
        if (step_at(from->next, i)->block == block) {
            array_add(route, array_at(from->next, i));
            return True;
        }
    }
    return False;
}

Route route_find(Arena *arena, const Array *flow, const Array *path)
{
    Route route = {NEW_ARRAY_IN(arena, Step *), 0, 0};

    if (!array_size(flow))
        return route;
    array_add(route.steps, array_at(flow, 0));
    if (array_size(path) && guess_on(arena, flow, route.steps, block_at(path, 0))) {
        route.first_known = array_size(route.steps) - 1;
        for (SizeT i = 1; i < array_size(path) && go_to(route.steps, block_at(path, i));)
            i++;
        route.end_known = array_size(route.steps);
    }
    if (!guess_on(arena, flow, route.steps, NULL) && !route.end_known)
        array_truncate(route.steps, 0);
    return route;
}
