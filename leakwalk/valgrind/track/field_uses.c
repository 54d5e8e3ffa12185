#include "valgrind/track/field_uses.h"

#include "valgrind/track/arguments.h"
#include "valgrind/track/path_reader.h"
#include "valgrind/track/route.h"

enum { MOST_BLOCKS_OF_ARMS = 1500 };

typedef struct {
    Spot spot;
    Value address, value;
    Bool is_store;
    UInt size;
} Load;

typedef struct {
    HashNode node; /* Keyed by an instruction. */
    UInt position;
} Position;

static void note_load(const Op *op, Value address, Value value, void *data)
{
    CallReading *reading = data;
    Spot spot = {op->instruction, reading->now.position, reading->now.is_on_route};
    Bool is_store = op->kind == OP_STORE;

    if (address.symbol < SYMBOL_ARGUMENT || (is_store && op->number < (Word)sizeof(short)))
        return;
    if (spot.is_on_route || (!is_store && !hash_find(&reading->positions, op->instruction)))
        array_add(reading->loads, &(Load){spot, address, value, is_store, op->number});
}

static void note_call(CallReading *reading, const Machine *machine, const CodeBlock *block,
                      Value target)
{
    Spot spot = {block->last, reading->now.position, reading->now.is_on_route};

    for (UInt left = first_argument_bits(3); left; left &= left - 1) {
        Locations location = argument_locations(left & -left);
        Value value = machine_argument(machine, location);

        if (value.symbol >= SYMBOL_ARGUMENT)
            array_add(reading->arguments,
                      &(Argument){spot, machine_callee(block, target), location, value});
    }
}

/* `goes_on` if it is known to stay in the function. */
static void run_block(CallReading *reading, Machine *machine, const CodeBlock *block, Bool goes_on)
{
    Value target = machine_run(machine, block, note_load, reading).target;
    Addr to;

    if (block->how == ENDS_IN_CALL) {
        note_call(reading, machine, block, target);
        machine_pass_call(machine, (Value){0}, machine_preserved_by(target));
    } else if (!goes_on && block->how == ENDS_IN_INDIRECT_JUMP && !code_is_switch(block)) {
        note_call(reading, machine, block, target);
    }
    for (UInt i = 0; !goes_on && block->how == ENDS_IN_JUMP && (to = code_successor(block, i));
         i++) {
        if (code_leaves_function(block, to))
            note_call(reading, machine, block, (Value){SYMBOL_ZERO, (Word)to});
    }
}

/* A path that cannot be read back still has its end. */
static Array *blocks_of_path(Arena *arena, const Array *blocks, FramePath path)
{
    Array *known = path_read_back(arena, blocks, path, path.entry);

    for (SizeT i = 0; i < array_size(blocks) && !array_size(known); i++) {
        if (code_block_holds(*ARRAY_AT(const CodeBlock *, blocks, i), path.end))
            array_add(known, array_at(blocks, i));
    }
    return known;
}

Bool field_uses_read_route(Arena *arena, CallReading *reading, FramePath path)
{
    *reading = (CallReading){arena,
                             path,
                             code_blocks_from(arena, path.entry, 0),
                             NEW_ARRAY_IN(arena, RouteBlock),
                             NEW_ARRAY_IN(arena, Load),
                             NEW_ARRAY_IN(arena, Argument),
                             .positions.arena = arena};
    Route route = route_find(arena, flow_from(arena, path.entry, (Locations){0}),
                             blocks_of_path(arena, reading->blocks, path));
    UInt count = path.end ? route.end_known : array_size(route.steps);
    Machine machine = machine_start_naming();

    for (UInt position = 0; position < count; position++) {
        const CodeBlock *block = step_at(route.steps, position)->block;

        reading->now = (Spot){0, position, True};
        run_block(reading, &machine, block, position + 1 < count);
        array_add(reading->route, &(RouteBlock){block, machine, position, False});
    }
    return count > 0;
}

Value field_uses_freed_last(const CallReading *reading)
{
    Value freed = {0};

    for (SizeT i = array_size(reading->arguments); i-- > 0;) {
        const Argument *argument = array_at(reading->arguments, i);

        if (argument->spot.position + 1 != array_size(reading->route))
            break;
        if (flow_through_call(reading->arena, argument->callee, argument->location) &
            (DOES_RELEASE | (argument->callee ? 0 : DOES_UNKNOWN)))
            freed = argument->value;
    }
    return freed;
}

Addr field_uses_source_of(const CallReading *reading, Value value)
{
    for (SizeT i = array_size(reading->loads); i-- > 0;) {
        const Load *load = array_at(reading->loads, i);

        if (load->spot.is_on_route && !load->is_store && load->value.symbol == value.symbol)
            return load->spot.instruction;
    }
    return 0;
}

Bool field_uses_write_through(const CallReading *reading, Value pointer)
{
    for (SizeT i = 0; i < array_size(reading->loads); i++) {
        const Load *load = array_at(reading->loads, i);

        if (load->is_store && load->address.symbol == pointer.symbol && !load->value.symbol)
            return True;
    }
    return False;
}

typedef struct {
    Addr start;
    Machine machine;
} Pending;

static void add_successors(Array *pending, const CodeBlock *block, const Machine *machine,
                           Addr taken)
{
    Addr to;

    for (UInt i = 0; (to = code_successor(block, i)); i++) {
        if (to != taken && !code_leaves_function(block, to))
            array_add(pending, &(Pending){to, *machine});
    }
}

/* Compilers merge equal calls, so the block in which an arm comes back is run too. */
static void read_arms_of(CallReading *reading, UInt position, HashTable *seen)
{
    RouteBlock *fork = route_block(reading, position);
    Array *pending = NEW_ARRAY_IN(reading->arena, Pending);

    reading->now = (Spot){0, position, False};
    add_successors(pending, fork->block, &fork->machine,
                   route_block(reading, position + 1)->block->node.key);
    while (array_size(pending) && seen->count < MOST_BLOCKS_OF_ARMS) {
        Pending at = *(Pending *)array_last(pending);
        const CodeBlock *block = code_block_at(at.start);
        const Position *back = block ? hash_find(&reading->positions, block->last) : NULL;
        bool is_new = false;

        array_truncate(pending, array_size(pending) - 1);
        if (!back)
            hash_number(seen, at.start, &is_new);
        if (block && (back || is_new))
            run_block(reading, &at.machine, block, False);
        if (back)
            fork->rejoined = MAX(fork->rejoined, back->position);
        else if (block && is_new)
            add_successors(pending, block, &at.machine, 0);
        fork->has_other_end |= !back && block && block->how == ENDS_IN_RETURN;
    }
    array_delete(pending);
}

/* Earlier rounds of a loop have other holders, so what they did counts as arms. */
static void read_arms(CallReading *reading, UInt first)
{
    HashTable seen = {.arena = reading->arena};

    for (UInt position = first; position < array_size(reading->route); position++) {
        const Array *instructions = route_block(reading, position)->block->instructions;

        for (SizeT i = 0; i < array_size(instructions); i++)
            HASH_NODE(Position, reading->positions, *ARRAY_AT(Addr, instructions, i))->position =
                position;
    }
    for (UInt position = array_size(reading->route) - 1; position-- > first;) {
        route_block(reading, position)->has_other_end =
            route_block(reading, position + 1)->has_other_end;
        read_arms_of(reading, position, &seen);
    }
}

UInt field_uses_last_switch(const CallReading *reading)
{
    for (UInt position = array_size(reading->route) - 1; position-- > 0;) {
        if (code_is_switch(route_block(reading, position)->block))
            return position;
    }
    return array_size(reading->route);
}

static UInt first_position_of(const CallReading *reading, Value holder)
{
    UInt first = MIN(array_size(reading->route) - 1, field_uses_last_switch(reading));

    for (SizeT i = 0; i < array_size(reading->loads); i++) {
        const Load *load = array_at(reading->loads, i);

        first = load->address.symbol == holder.symbol ? MIN(first, load->spot.position) : first;
    }
    return symbol_is_argument(holder.symbol) ? 0 : first;
}

/* The route's own call if there is one, and else one in the nearest arm. */
static const Argument *call_given(const CallReading *reading, const Load *load)
{
    const Argument *found = NULL;

    for (SizeT i = 0; i < array_size(reading->arguments); i++) {
        const Argument *argument = array_at(reading->arguments, i);
        Spot spot = argument->spot;

        if (argument->value.symbol != load->value.symbol || argument->value.offset ||
            (load->spot.is_on_route ? spot.position < load->spot.position
                                    : spot.is_on_route || spot.position != load->spot.position))
            continue;
        if (!found || spot.is_on_route || !found->spot.is_on_route)
            found = argument;
    }
    return found;
}

static int in_order_of_route(const void *first, const void *second)
{
    Spot one = ((const FieldUse *)first)->spot;
    Spot other = ((const FieldUse *)second)->spot;

    return THREE_WAY(other.is_on_route, one.is_on_route) ?: THREE_WAY(one.position, other.position);
}

Array *field_uses_of(CallReading *reading, Value holder)
{
    Array *uses = NEW_ARRAY_IN(reading->arena, FieldUse);

    read_arms(reading, first_position_of(reading, holder));
    for (SizeT i = 0; i < array_size(reading->loads); i++) {
        const Load *load = array_at(reading->loads, i);

        if (load->address.symbol == holder.symbol &&
            (!load->is_store || (load->value.symbol == SYMBOL_ZERO && !load->value.offset)))
            array_add(uses,
                      &(FieldUse){load->address.offset - holder.offset, load->spot,
                                  load->value.symbol && !load->is_store ? call_given(reading, load)
                                                                        : NULL,
                                  False, load->is_store, load->value, load->size});
    }
    for (SizeT i = 0; i < array_size(reading->arguments); i++) {
        const Argument *argument = array_at(reading->arguments, i);

        if (argument->value.symbol == holder.symbol &&
            flow_through_call(reading->arena, argument->callee, argument->location) & DOES_USE)
            array_add(uses, &(FieldUse){argument->value.offset - holder.offset, argument->spot,
                                        argument, .is_embedded = True});
    }
    array_sort(uses, in_order_of_route);
    return uses;
}
