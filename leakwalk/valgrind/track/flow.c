#include "valgrind/track/flow.h"

#include "core/base/text.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"

enum { MOST_STEPS = 6000, MOST_STEPS_OF_A_CALLEE = 600, MOST_STATES = 12, DEEPEST_CALL = 5 };

typedef struct {
    HashNode node; /* Keyed by the block. */
    Step *latest;
    UInt count;
} BlockSteps;

typedef struct {
    Arena *arena;
    UInt depth;
    Array *steps;
    HashTable by_block;
} Search;

typedef struct {
    HashNode node; /* Keyed by the function. */
    const CodeObject *object;
    Locations arguments;
    unsigned does;
    UInt levels_read; /* 0 until it has been. */
} Summary;

static Array *search_from(Arena *arena, Addr start, Locations copies, UInt depth);

static Bool is_named(Addr function, const HChar *const *patterns)
{
    Function found = function_at(function);

    return found.name && found.entry == function && text_matches_any(found.name, patterns);
}

static Bool is_releaser(Addr function)
{
    static const HChar *const names[] = {"free",    "cfree",   "*__libc_free",
                                         "_ZdlPv*", "_ZdaPv*", NULL};

    return is_named(function, names);
}

static Bool never_returns(Addr function)
{
    static const HChar *const names[] = {"abort",          "exit",
                                         "_exit",          "__assert_fail",
                                         "*longjmp*",      "__stack_chk_fail*",
                                         "_Unwind_Resume", "__cxa_throw",
                                         "_ZSt*__throw_*", NULL};

    return is_named(function, names);
}

Bool flow_is_in_c_library(Addr address)
{
    const CodeObject *object = object_at(address);

    return object && text_matches(object->path, "*/libc.so*");
}

static bool summaries_differ(const void *first, const void *second)
{
    const Summary *one = first;
    const Summary *other = second;

    return one->object != other->object ||
           memcmp(&one->arguments, &other->arguments, sizeof(Locations)) != 0;
}

/* Gives all that the steps do, and deletes them. */
static unsigned sum_up(Arena *arena, Array *steps)
{
    unsigned does = array_size(steps) ? 0 : DOES_USE | DOES_UNKNOWN;

    for (SizeT i = 0; i < array_size(steps); i++) {
        does |= step_at(steps, i)->does;
        array_delete(step_at(steps, i)->next);
        arena_free(arena, step_at(steps, i));
    }
    array_delete(steps);
    return does;
}

/* Recursion is bounded by DEEPEST_CALL. */
static unsigned summary_of(Arena *arena, Addr callee, Locations arguments, UInt depth)
{
    static HashTable summaries;
    Summary wanted = {{callee}, object_at(callee), .arguments = arguments};
    Summary *summary = HASH_NODE_LIKE(Summary, summaries, wanted, summaries_differ);

    if (summary->levels_read < DEEPEST_CALL + 1 - depth &&
        (!summary->levels_read || summary->does & DOES_UNKNOWN)) {
        summary->levels_read = DEEPEST_CALL + 1 - depth;
        summary->does = DOES_USE; /* For a function that calls itself. */
        summary->does = sum_up(arena, search_from(arena, callee, arguments, depth));
    }
    return summary->does;
}

static unsigned call_does(Arena *arena, Addr callee, Locations arguments, UInt depth)
{
    static const HChar *const resizers[] = {"realloc", "*__libc_realloc", "reallocarray", NULL};
    Bool is_first = locations_overlap(arguments, first_arguments(1));
    Bool is_passed = locations_overlap(arguments, first_arguments(4));

    if (locations_are_empty(arguments))
        return 0;
    if (!callee || depth > DEEPEST_CALL)
        return is_passed ? DOES_USE | DOES_UNKNOWN : 0;
    if (is_releaser(callee))
        return is_first ? DOES_USE | DOES_RELEASE : 0;
    if (is_named(callee, resizers))
        return is_first ? DOES_USE | DOES_KEEP : 0;
    if (flow_is_in_c_library(callee)) /* Compilers count on memcpy's returning its argument. */
        return summary_of(arena, callee, arguments, DEEPEST_CALL) & (DOES_USE | DOES_RETURN);
    return summary_of(arena, callee, arguments, depth);
}

unsigned flow_through_call(Arena *arena, Addr callee, Locations arguments)
{
    return call_does(arena, callee, arguments, 1);
}

Bool flow_call_releases(Arena *arena, const CodeBlock *block)
{
    Machine machine = {0};
    Addr callee = machine_callee(block, machine_run(&machine, block, NULL, NULL).target);

    return (flow_through_call(arena, callee, first_arguments(2)) & (DOES_RELEASE | DOES_KEEP)) ==
           DOES_RELEASE;
}

/* Gives what the callee does, and adds that to the step. */
static unsigned take_call(Search *search, Step *step, const Machine *machine, Value target)
{
    Addr callee = machine_callee(step->block, target);
    Locations arguments = machine_arguments(machine, SYMBOL_POINTER);
    Locations parts = machine_arguments(machine, SYMBOL_PART);
    unsigned does = call_does(search->arena, callee, arguments, search->depth + 1);

    /* At other times it may have called another function. */
    if (target.symbol != SYMBOL_ZERO && !(does & DOES_RELEASE))
        does |= call_does(search->arena, 0, arguments, 0);
    if (does) {
        step->callee = callee;
        step->arguments = arguments;
    }
    step->empties = locations_overlap(parts, first_arguments(2)) &&
                    call_does(search->arena, callee, parts, search->depth + 1) & DOES_RELEASE;
    does |= step->empties ? DOES_EMPTY | DOES_USE : 0;
    step->lends = machine_lends_pointer(machine);
    if (step->lends)
        does |= DOES_USE | DOES_UNKNOWN;
    if (does & DOES_USE)
        step->last_use = step->block->last;
    step->does |= does & ~DOES_RETURN;
    return does;
}

static Step *step_for(Search *search, Addr address, const Machine *machine)
{
    const CodeBlock *block = code_block_at(address);

    if (!block)
        return NULL;
    BlockSteps *all = HASH_NODE(BlockSteps, search->by_block, address);
    for (Step *step = all->latest; step; step = step->same_block) {
        if (machines_are_equal(&step->machine, machine))
            return step;
    }
    if (all->count == MOST_STATES ||
        array_size(search->steps) == (search->depth ? MOST_STEPS_OF_A_CALLEE : MOST_STEPS))
        return all->latest;
    Step *step = NEW_IN(search->arena, Step, 1);

    *step = (Step){block, *machine, NEW_ARRAY_IN(search->arena, Step *), .same_block = all->latest};
    all->latest = step;
    all->count++;
    array_add(search->steps, &step);
    return step;
}

static void take_tail_call(Search *search, Step *step, const Machine *machine, Value target)
{
    step->does |= take_call(search, step, machine, target) & DOES_RETURN;
    step->leaves = True;
}

/* False if the function goes no further. */
static Bool take_end(Search *search, Step *step, Machine *machine, Value target)
{
    const CodeBlock *block = step->block;
    Value result = machine_register(machine, ARCH_RESULT);
    Bool jumps_out = block->how == ENDS_IN_INDIRECT_JUMP && !code_is_switch(block);

    if (block->how == ENDS_IN_CALL) {
        UInt preserved =
            machine_has_pointer(machine) ? machine_preserved_by(target) : ARCH_PRESERVED_MASK;
        Bool gives_it_back = take_call(search, step, machine, target) & DOES_RETURN;

        machine_pass_call(machine, (Value){gives_it_back ? SYMBOL_POINTER : SYMBOL_UNKNOWN, 0},
                          preserved);
        return block->taken || !never_returns(machine_callee(block, target));
    }
    /* VEX tags many of ARM's returns as plain jumps. */
    if (block->how == ENDS_IN_RETURN || (jumps_out && !ARCH_CALL_PUSHES && !target.symbol)) {
        step->does |= result.symbol == SYMBOL_POINTER && !result.offset ? DOES_RETURN : 0;
        step->leaves = True;
    } else if (jumps_out) {
        take_tail_call(search, step, machine, target);
    }
    return True;
}

/* ARM's conditional return restores registers only on the way that leaves. */
static Machine machine_short_of_return(const Step *step)
{
    Machine machine = step->machine;
    CodeBlock shorter = *step->block;
    Array ops = *shorter.ops;

    while (ops.count && ((const Op *)array_last(&ops))->instruction == shorter.last)
        ops.count--;
    shorter.ops = &ops;
    machine_run(&machine, &shorter, NULL, NULL);
    return machine;
}

static void take_step(Search *search, Step *step)
{
    const CodeBlock *block = step->block;
    Machine machine = step->machine;
    Effects effects = machine_run(&machine, block, NULL, NULL);
    Bool is_tested = effects.tested.symbol == SYMBOL_POINTER && block->taken;
    Addr to;

    step->last_use = step->last_access = effects.last_use;
    step->does = (effects.last_use ? DOES_USE : 0) | (effects.keeps ? DOES_KEEP : 0) |
                 (effects.changes ? DOES_CHANGE : 0);
    step->stores = effects.keeps;
    if (!take_end(search, step, &machine, effects.target) ||
        (search->depth && !machine_has_pointer(&machine) && !machine_has_pointer(&step->machine)))
        return;
    if (block->how == ENDS_IN_RETURN && block->taken)
        machine = machine_short_of_return(step);
    for (UInt i = 0; (to = code_successor(block, i)); i++) {
        if (is_tested && to == block->if_zero)
            continue;
        if (code_leaves_function(block, to)) {
            if (block->how != ENDS_IN_CALL)
                take_tail_call(search, step, &machine, (Value){SYMBOL_ZERO, (Word)to});
            continue;
        }
        Step *next = step_for(search, to, &machine);

        if (next)
            array_add(step->next, &next);
    }
}

static Array *search_from(Arena *arena, Addr start, Locations copies, UInt depth)
{
    Search search = {arena, depth, NEW_ARRAY_IN(arena, Step *), .by_block.arena = arena};
    Machine machine = machine_start(copies);

    step_for(&search, start, &machine);
    for (SizeT done = 0; done < array_size(search.steps); done++)
        take_step(&search, step_at(search.steps, done));
    hash_destroy(&search.by_block);
    return search.steps;
}

static Bool sets_result(const CodeBlock *block)
{
    Bool sets = block->how == ENDS_IN_CALL;

    for (SizeT i = 0; i < array_size(block->ops); i++) {
        const Op *op = ARRAY_AT(Op, block->ops, i);

        sets |= op->kind == OP_PUT && op->number == ARCH_RESULT;
    }
    return sets;
}

Bool flow_has_result(const Array *blocks)
{
    for (SizeT i = 0; i < array_size(blocks); i++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, blocks, i);

        if (block->how == ENDS_IN_RETURN && sets_result(block))
            return True;
    }
    return False;
}

/* A function that can go from a free to its return, and set no result, has none. */
static Bool has_no_result(Arena *arena, const Array *flow)
{
    Array *queue = NEW_ARRAY_IN(arena, Step *);

    for (SizeT i = 0; i < array_size(flow); i++) {
        if (step_at(flow, i)->callee && is_releaser(step_at(flow, i)->callee))
            array_add(queue, array_at(flow, i));
    }
    for (SizeT done = 0; done < array_size(queue); done++) {
        Step *step = step_at(queue, done);

        if (step->leaves)
            return True;
        for (SizeT i = 0; i < array_size(step->next); i++) {
            Step *next = step_at(step->next, i);

            if (!next->came_from && !sets_result(next->block))
                array_add(queue, &next);
            next->came_from = step;
        }
    }
    return False;
}

Array *flow_from(Arena *arena, Addr start, Locations copies)
{
    Array *flow = search_from(arena, start, copies, 0);
    unsigned untrue = has_no_result(arena, flow) ? DOES_RETURN : 0;

    for (SizeT i = 0; i < array_size(flow); i++)
        step_at(flow, i)->does &= ~untrue;
    return flow;
}
