#include "valgrind/track/machine.h"

#include "record/process/memory.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/stubs.h"
#include "valgrind/track/paths.h"

static const Int argument_registers[] = {ARCH_ARGUMENTS};

static Locations possible_arguments(void);

static Bool are_same(Value one, Value other)
{
    return one.symbol == other.symbol && one.offset == other.offset;
}

static Bool is_on_stack(Value address)
{
    return address.symbol >= SYMBOL_SP && address.symbol <= SYMBOL_ALT_FP;
}

static Value register_place(Word offset)
{
    return (Value){SYMBOL_UNKNOWN, offset};
}

static Value value_at(const Machine *machine, Value place)
{
    for (UInt i = 0; i < machine->count; i++) {
        if (are_same(machine->bindings[i].place, place))
            return machine->bindings[i].value;
    }
    return (Value){0};
}

static void unbind(Machine *machine, UInt number)
{
    machine->bindings[number] = machine->bindings[--machine->count];
}

/* Each value that is kept makes more states, so few are. */
static Bool is_worth_keeping(const Machine *machine, Value place, Value value)
{
    UWord number = (place.offset - ARCH_FIRST_GENERAL) / sizeof(Addr);

    if (value.symbol == SYMBOL_POINTER)
        return True;
    if (value.symbol <= SYMBOL_ZERO ||
        (!place.symbol && number >= ARCH_GENERAL_COUNT && place.offset != ARCH_SP))
        return False;
    /* Where arguments are pushed, a part passes through a slot on its way to a callee. */
    return machine->names_all || !place.symbol ||
           (value.symbol == SYMBOL_PART && argument_registers[0] == ARCH_NO_REGISTER &&
            machine->count < MOST_BINDINGS / 2);
}

static void bind(Machine *machine, Value place, Value value)
{
    for (UInt i = machine->count; i-- > 0;) {
        if (are_same(machine->bindings[i].place, place))
            unbind(machine, i);
    }
    if (!is_worth_keeping(machine, place, value))
        return;
    /* A register matters more than a slot. */
    for (UInt i = machine->count; machine->count == MOST_BINDINGS && !place.symbol && i-- > 0;) {
        if (machine->bindings[i].place.symbol && machine->names_all)
            unbind(machine, i);
    }
    if (machine->count < MOST_BINDINGS)
        machine->bindings[machine->count++] = (Binding){place, value};
}

Value machine_register(const Machine *machine, Int offset)
{
    return value_at(machine, register_place(offset));
}

static Value place_of(const Machine *machine, LocationKind kind, UInt bit)
{
    static const Int bases[LOCATION_KINDS] = {0, ARCH_SP, ARCH_FP, ARCH_ALT_FP};
    Word words = kind == BELOW_FP ? (Word)bit - SLOTS_OF_A_KIND : (Word)bit;

    if (kind == IN_REGISTER)
        return register_place(ARCH_FIRST_GENERAL + words * (Word)sizeof(Addr));
    Value base = machine_register(machine, bases[kind]);
    return (Value){base.symbol, base.offset + words * (Word)sizeof(Addr)};
}

static Machine start_with(Locations copies, UWord symbol)
{
    Machine machine = {.names_all = symbol != SYMBOL_POINTER};

    bind(&machine, register_place(ARCH_SP), (Value){SYMBOL_SP, 0});
    bind(&machine, register_place(ARCH_ALT_FP), (Value){SYMBOL_ALT_FP, 0});
    bind(&machine, register_place(ARCH_FP), (Value){SYMBOL_FP, 0});
    for (LocationKind kind = LOCATION_KINDS; kind-- > 0;) {
        for (UInt left = copies.bits[kind]; left; left &= left - 1)
            bind(&machine, place_of(&machine, kind, __builtin_ctz(left)),
                 (Value){machine.names_all ? symbol++ : symbol, 0});
    }
    return machine;
}

Machine machine_start(Locations copies)
{
    return start_with(copies, SYMBOL_POINTER);
}

Machine machine_start_naming(void)
{
    return start_with(possible_arguments(), SYMBOL_ARGUMENT);
}

/* Parts and the addresses of locals are left out, or there would be too many states. */
static Bool has_all_of(const Machine *machine, const Machine *other)
{
    for (UInt i = 0; i < other->count; i++) {
        const Binding *binding = &other->bindings[i];

        if (binding->value.symbol == SYMBOL_POINTER &&
            !are_same(value_at(machine, binding->place), binding->value))
            return False;
    }
    return True;
}

Bool machines_are_equal(const Machine *one, const Machine *other)
{
    return has_all_of(one, other) && has_all_of(other, one);
}

Bool machine_has_pointer(const Machine *machine)
{
    return !has_all_of(&(Machine){0}, machine);
}

static Value new_symbol(UWord first, UWord second)
{
    return (Value){(first * 0x9e3779b1U + second) * 0x85ebca6bU | SYMBOL_MADE, 0};
}

static Value offset_by(Value value, Word offset)
{
    if (value.symbol == SYMBOL_POINTER)
        return (Value){SYMBOL_POINTER, value.offset || offset};
    return (Value){value.symbol, value.symbol ? value.offset + offset : 0};
}

static Value sum_of(Value one, Value other)
{
    if (one.symbol == SYMBOL_ZERO || other.symbol == SYMBOL_ZERO)
        return one.symbol == SYMBOL_ZERO ? offset_by(other, one.offset)
                                         : offset_by(one, other.offset);
    return one.symbol == SYMBOL_POINTER || other.symbol == SYMBOL_POINTER
               ? (Value){SYMBOL_POINTER, 1}
               : (Value){0};
}

static Value get(Machine *machine, const Op *op)
{
    Value value = machine_register(machine, op->number);

    if (!value.symbol && machine->names_all)
        bind(machine, register_place(op->number), value = new_symbol(op->instruction, op->number));
    return value;
}

static Value load(const Machine *machine, Value address, Word size)
{
    Value value = {0};

    if (size < (Word)sizeof(Addr) || !address.symbol)
        return value;
    for (Word at = 0; is_on_stack(address) && at < size && !value.symbol; at += sizeof(Addr))
        value = value_at(machine, offset_by(address, at));
    if (value.symbol)
        return value;
    if (machine->names_all)
        return new_symbol(address.symbol, address.offset);
    if (address.symbol == SYMBOL_ZERO) /* A table of functions, or a literal. */
        return (Value){SYMBOL_ZERO, (Word)memory_word(address.offset)};
    return address.symbol == SYMBOL_POINTER ? (Value){SYMBOL_PART, 0} : value;
}

/* Which word of a vector has the pointer is not known, so each gets it. */
static void store(Machine *machine, const Op *op, Value address, Value value, Effects *effects)
{
    for (Word at = 0; is_on_stack(address) && at < op->number; at += sizeof(Addr))
        bind(machine, offset_by(address, at), op->number < (Word)sizeof(Addr) ? (Value){0} : value);
    effects->changes |= address.symbol == SYMBOL_POINTER || address.symbol == SYMBOL_PART;
    if (!is_on_stack(address) && address.symbol != SYMBOL_POINTER &&
        are_same(value, (Value){SYMBOL_POINTER, 0})) {
        effects->keeps |= address.symbol != SYMBOL_PART;
        effects->last_use = op->instruction;
    }
}

static Value value_of(Machine *machine, const Op *op, Value first, Value second)
{
    switch (op->kind) {
    case OP_CONSTANT:
        return (Value){SYMBOL_ZERO, op->number};
    case OP_GET:
        return get(machine, op);
    case OP_LOAD:
        return load(machine, first, op->number);
    case OP_OFFSET:
        return offset_by(first, op->number);
    case OP_SUM:
        return sum_of(first, second);
    case OP_EITHER:
        return second.symbol == SYMBOL_POINTER || first.symbol <= SYMBOL_ZERO ? second : first;
    default:
        return second;
    }
}

Effects machine_run(Machine *machine, const CodeBlock *block, AccessVisitor visit, void *data)
{
    Value *values = NEW_ZEROED(Value, block->temporaries);
    Effects effects = {0};

    for (SizeT i = 0; i < array_size(block->ops); i++) {
        const Op *op = ARRAY_AT(Op, block->ops, i);
        Value first = values[op->first];
        Value value = value_of(machine, op, first, values[op->second]);

        if (op->kind == OP_PUT)
            bind(machine, register_place(op->number), first);
        else if (op->kind == OP_STORE)
            store(machine, op, first, value, &effects);
        else
            values[op->result] = value;
        if (op->kind != OP_LOAD && op->kind != OP_STORE)
            continue;
        if (first.symbol == SYMBOL_POINTER)
            effects.last_use = op->instruction;
        if (visit)
            visit(op, first, value, data);
    }
    effects.target = values[block->target];
    effects.tested = values[block->tested];
    platform_release(values);
    return effects;
}

void machine_pass_call(Machine *machine, Value result, UInt preserved)
{
    Value sp = offset_by(machine_register(machine, ARCH_SP), ARCH_CALL_BYTES);

    for (UInt i = machine->count; i-- > 0;) {
        Value place = machine->bindings[i].place;
        UWord number = (place.offset - ARCH_FIRST_GENERAL) / sizeof(Addr);

        if (place.symbol ? place.symbol == sp.symbol && place.offset < sp.offset
                         : number >= ARCH_GENERAL_COUNT || !(preserved >> number & 1))
            unbind(machine, i);
    }
    bind(machine, register_place(ARCH_SP), sp);
    bind(machine, register_place(ARCH_RESULT), result);
}

Locations first_arguments(UInt count)
{
    Locations locations = {0};
    UInt number = 0;

    for (; number < count && argument_registers[number] != ARCH_NO_REGISTER; number++)
        locations.bits[IN_REGISTER] |=
            1U << (argument_registers[number] - ARCH_FIRST_GENERAL) / sizeof(Addr);
    locations.bits[ABOVE_SP] = ((1U << (count - number)) - 1) << ARCH_CALL_BYTES / sizeof(Addr);
    return locations;
}

/* A static function can have a convention of its own, in any register that calls destroy. */
static Locations possible_arguments(void)
{
    enum { MOST_ARGUMENTS = 8 };
    Locations locations = first_arguments(MOST_ARGUMENTS);

    if (!locations.bits[IN_REGISTER])
        locations.bits[IN_REGISTER] = ((1ULL << ARCH_GENERAL_COUNT) - 1) & ~ARCH_PRESERVED_MASK &
                                      ~(1U << (ARCH_SP - ARCH_FIRST_GENERAL) / sizeof(Addr));
    return locations;
}

Locations machine_arguments(const Machine *machine, UWord symbol)
{
    Locations found = possible_arguments();

    for (LocationKind kind = 0; kind < LOCATION_KINDS; kind++) {
        for (UInt left = found.bits[kind]; left; left &= left - 1) {
            if (value_at(machine, place_of(machine, kind, __builtin_ctz(left))).symbol != symbol)
                found.bits[kind] &= ~(left & -left);
        }
    }
    return found;
}

Locations machine_registers_with(const Machine *machine, Value value)
{
    Locations found = {0};

    for (UInt number = 0; number < ARCH_GENERAL_COUNT; number++)
        found.bits[IN_REGISTER] |=
            (UInt)are_same(value_at(machine, place_of(NULL, IN_REGISTER, number)), value) << number;
    return found;
}

Value machine_argument(const Machine *machine, Locations one)
{
    LocationKind kind = one.bits[IN_REGISTER] ? IN_REGISTER : ABOVE_SP;

    return value_at(machine, place_of(machine, kind, __builtin_ctz(one.bits[kind])));
}

/* Code that has a frame pointer is often not optimised, and all its locals are side by side. */
Bool machine_lends_pointer(const Machine *machine)
{
    enum { LARGEST_LOCAL = 128 };

    for (UWord base = SYMBOL_SP; base <= SYMBOL_ALT_FP; base++) {
        UInt registers = machine_arguments(machine, base).bits[IN_REGISTER];

        for (; registers; registers &= registers - 1) {
            Value local = machine_argument(machine, (Locations){{registers}});

            for (UInt i = 0; i < machine->count; i++) {
                const Binding *slot = &machine->bindings[i];

                if (slot->value.symbol == SYMBOL_POINTER && slot->place.symbol == base &&
                    (UWord)(slot->place.offset - local.offset) <
                        (base == SYMBOL_SP ? LARGEST_LOCAL : 1))
                    return True;
            }
        }
    }
    return False;
}

/* 32-bit x86 calls a stub with the address of the object's table in a register. */
static Addr past_stub(const CodeBlock *stub)
{
    const DebugInfo *info = code_of(stub->object)->debug_info;
    Value table = {SYMBOL_ZERO, info ? (Word)VG_(DebugInfo_get_gotplt_avma)(info) : 0};
    Machine machine = {0};

    for (UInt number = 0; number < ARCH_GENERAL_COUNT; number++)
        machine.bindings[machine.count++] = (Binding){place_of(NULL, IN_REGISTER, number), table};
    Value target = machine_run(&machine, stub, NULL, NULL).target;

    return target.symbol == SYMBOL_ZERO && !stub->taken ? target.offset : 0;
}

UInt machine_preserved_by(Value target)
{
    return target.symbol == SYMBOL_ZERO && !stub_around(target.offset).end
               ? code_preserved_by(target.offset)
               : ARCH_PRESERVED_MASK;
}

Addr machine_callee(const CodeBlock *block, Value target)
{
    enum { MOST_STUBS = 4 };
    Addr callee =
        target.symbol == SYMBOL_ZERO ? (Addr)target.offset : paths_latest_target(block->last);

    for (UInt i = 0; callee && stub_around(callee).end; i++) {
        const CodeBlock *stub = code_block_at(callee);

        callee = stub && i < MOST_STUBS ? past_stub(stub) : 0;
    }
    return callee;
}
