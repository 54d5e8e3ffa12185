#include "valgrind/track/pointers/neighbours.h"

#include "valgrind/code/functions.h"
#include "valgrind/track/flow.h"
#include "valgrind/track/way_out.h"

enum { DEEPEST_CALL = 2, MOST_BLOCKS = 1500 };

/* A word that the code has loaded, and what it did with it. */
typedef struct {
    Value address, value;
    Addr load;
    Addr instruction; /* The call that it was given to, or else the load. */
    Addr callee;
    Locations argument;
    Bool is_passed;
} Field;

/* A call, and an argument of it that has a symbol. */
typedef struct {
    Addr instruction, end, callee;
    Locations argument;
    Value value;
} Argument;

/* One function, with each of its blocks run once. */
typedef struct {
    Arena *arena;
    Array *loads;     /* Of Field. */
    Array *arguments; /* Of Argument. */
} Reading;

typedef struct {
    const CodeBlock *block;
    Machine machine;
} Pending;

static void note_load(const Op *op, Value address, Value value, void *reading)
{
    if (op->kind == OP_LOAD && op->number == sizeof(Addr) && address.symbol > SYMBOL_ALT_FP)
        array_add(((Reading *)reading)->loads,
                  &(Field){address, value, op->instruction, .instruction = op->instruction});
}

static void note_call(Reading *reading, const Machine *machine, const CodeBlock *block,
                      Value target)
{
    enum { MOST_ARGUMENTS = 3 };

    for (UInt number = 0; number < MOST_ARGUMENTS; number++) {
        Locations place = argument_location(number);
        Value value = machine_argument(machine, place);

        if (value.symbol > SYMBOL_ALT_FP)
            array_add(reading->arguments,
                      &(Argument){block->last, block->end, machine_callee(target), place, value});
    }
}

static void read_block(Reading *reading, Pending *at, Array *pending, HashTable *seen)
{
    const CodeBlock *block = at->block;
    Outcome outcome = machine_run(&at->machine, block, note_load, reading);
    Addr to;

    if (block->how == ENDS_IN_CALL || block->how == ENDS_IN_INDIRECT_JUMP)
        note_call(reading, &at->machine, block, outcome.target);
    if (block->how == ENDS_IN_CALL)
        machine_pass_call(&at->machine, (Value){0}, ARCH_PRESERVED_MASK);
    for (UInt i = 0; (to = code_successor(block, i)); i++) {
        bool is_new = false;

        if (code_leaves_function(block, to)) {
            if (block->how != ENDS_IN_CALL)
                note_call(reading, &at->machine, block, (Value){SYMBOL_ZERO, (Word)to});
            continue;
        }
        hash_number(seen, to, &is_new);
        if (is_new && code_block_at(to))
            array_add(pending, &(Pending){code_block_at(to), at->machine});
    }
}

static Reading read_function(Arena *arena, Addr entry, Machine machine)
{
    Reading reading = {arena, NEW_ARRAY_IN(arena, Field), NEW_ARRAY_IN(arena, Argument)};
    Array *pending = NEW_ARRAY_IN(arena, Pending);
    HashTable seen = {.arena = arena};

    if (code_block_at(entry))
        array_add(pending, &(Pending){code_block_at(entry), machine});
    for (SizeT done = 0; done < MIN(array_size(pending), MOST_BLOCKS); done++) {
        Pending at = *ARRAY_AT(Pending, pending, done);

        read_block(&reading, &at, pending, &seen);
    }
    array_delete(pending);
    return reading;
}

/* A field of the holder that is released, or the lost one. */
typedef struct {
    Word offset;
    ContextId callers;
    Field field;
    Addr entry; /* Of the function that has it. */
} Finding;

typedef struct {
    Arena *arena;
    Word lost;       /* The offset of the lost pointer. */
    Array *released; /* Of Finding. */
    Finding use;     /* The last use of the lost pointer, if it has `callers`. */
} Search;

static Field with_last_call(const Reading *reading, Field field)
{
    for (SizeT i = 0; i < array_size(reading->arguments); i++) {
        const Argument *argument = ARRAY_AT(Argument, reading->arguments, i);

        if (argument->value.symbol == field.value.symbol && !argument->value.offset)
            field = (Field){field.address,    field.value,        field.load, argument->instruction,
                            argument->callee, argument->argument, True};
    }
    return field;
}

static void search_function(Search *search, const Reading *reading, Value holder, ContextId callers,
                            Addr entry, UInt depth);

/* Recursion is bounded by DEEPEST_CALL. */
static void search_callees(Search *search, const Reading *reading, Value holder, ContextId callers,
                           Addr entry, UInt depth)
{
    for (SizeT i = 0; i < array_size(reading->arguments); i++) {
        const Argument *argument = ARRAY_AT(Argument, reading->arguments, i);
        Word inside = argument->value.offset - holder.offset;

        if (argument->value.symbol != holder.symbol || !argument->callee ||
            argument->callee == entry || inside < 0 ||
            !(flow_through_call(search->arena, argument->callee, argument->argument) & DOES_EMPTY))
            continue;
        Reading inner = read_function(search->arena, argument->callee,
                                      machine_start_naming(argument->argument));

        search_function(search, &inner, (Value){SYMBOL_ARGUMENT, -inside},
                        context_of_instruction(callers, argument->instruction), argument->callee,
                        depth + 1);
    }
}

static void search_function(Search *search, const Reading *reading, Value holder, ContextId callers,
                            Addr entry, UInt depth)
{
    if (depth < DEEPEST_CALL)
        search_callees(search, reading, holder, callers, entry, depth);
    for (SizeT i = 0; i < array_size(reading->loads); i++) {
        Field field = *ARRAY_AT(Field, reading->loads, i);

        if (field.address.symbol != holder.symbol)
            continue;
        field = with_last_call(reading, field);
        Finding found = {field.address.offset - holder.offset, callers, field, entry};

        if (found.offset == search->lost)
            search->use = found;
        else if (field.is_passed && flow_through_call(search->arena, field.callee, field.argument) &
                                        (DOES_RELEASE | DOES_UNKNOWN))
            array_add(search->released, &found);
    }
}

/* Fields are mostly freed in order, so the one before the lost one is best. */
static const Finding *nearest_neighbour(const Search *search)
{
    const Finding *best = NULL;
    UWord best_distance = ~(UWord)0;

    for (SizeT i = 0; i < array_size(search->released); i++) {
        const Finding *found = ARRAY_AT(Finding, search->released, i);
        Word before = search->lost - found->offset;
        UWord distance = before > 0 ? before : 1 - before;

        if (distance < best_distance) {
            best = found;
            best_distance = distance;
        }
    }
    return best;
}

static void blame(Note *note, const Search *search, const Finding *found)
{
    ContextId list = CONTEXT_ROOT;

    for (SizeT i = 0; i < array_size(search->released); i++)
        list =
            context_of_instruction(list, ARRAY_AT(Finding, search->released, i)->field.instruction);
    note->kind = NOTE_FIELD_LEFT;
    note->evidence.since = context_of_instruction(found->callers, found->field.load);
    note->context = context_of_instruction(found->callers, found->field.instruction);
    note->evidence.releases = array_size(search->released) ? list : CONTEXT_UNKNOWN;
}

static void conclude(Note *note, const Search *search, Bool is_destructor)
{
    const Field *use = &search->use.field;
    const Finding *neighbour = nearest_neighbour(search);
    WayOut way =
        use->callee ? way_out_of_callee(use->instruction, use->callee, use->argument) : (WayOut){0};

    if (way.place) {
        note->kind = NOTE_NOT_CONSUMED;
        way_out_fill_note(&way, search->use.callers, note);
    } else if (search->use.callers && is_destructor) {
        blame(note, search, &search->use);
    } else if (neighbour) {
        blame(note, search, neighbour);
    }
}

/* What the call at an address is given first, or no symbol. */
static Value freed_at(const Reading *reading, const Call *call)
{
    Addr inside = call->key.flags & CALL_LEFT ? call->key.target | ARCH_THUMB_BIT : call->address;

    for (SizeT i = 0; i < array_size(reading->arguments); i++) {
        const Argument *argument = ARRAY_AT(Argument, reading->arguments, i);

        if (inside >= arch_plain_address(argument->instruction) &&
            inside < arch_plain_address(argument->end))
            return argument->value;
    }
    return (Value){0};
}

void neighbours_explain(Note *note, Addr entry)
{
    static Arena arena;
    const Call *call = context_call(note->context);
    ContextId callers = context_by_id(note->context)->parent;
    Search search = {&arena, note->evidence.offset, NEW_ARRAY_IN(&arena, Finding), {0}};

    /* The function that freed the holder did so by a tail call. */
    if (call->key.flags & CALL_LEFT) {
        entry = function_at(call->key.target).entry;
        callers = context_of_instruction(callers, call->key.return_address - 1 - ARCH_THUMB_BIT);
    }
    entry = entry ?: function_at(call->address).entry;
    Reading reading = read_function(&arena, entry, machine_start_naming(argument_location(0)));
    Value holder = freed_at(&reading, call);

    if (holder.symbol) {
        search_function(&search, &reading, holder, callers, entry, 0);
        conclude(note, &search, holder.symbol == SYMBOL_ARGUMENT);
    }
    arena_clear(&arena);
}
