/* Runs blocks of code on what is known of their values, to follow a pointer through registers and
 * stack slots. */
#pragma once

#include "valgrind/track/code_blocks.h"
#include "valgrind/track/locations.h"

/* Each argument has a symbol from SYMBOL_ARGUMENT on. Any other names a value that the code has
 * made: see Machine. */
enum {
    SYMBOL_UNKNOWN,
    SYMBOL_ZERO,
    SYMBOL_POINTER,
    SYMBOL_PART,
    SYMBOL_SP,
    SYMBOL_FP,
    SYMBOL_ALT_FP,
    SYMBOL_ARGUMENT,
    SYMBOL_MADE = 1 << 8,
};

static inline Bool symbol_is_argument(UWord symbol)
{
    return symbol >= SYMBOL_ARGUMENT && symbol < SYMBOL_MADE;
}

/* The pointer's offset is 1 for any place inside its block. A *part* is a word loaded from there.
 */
typedef struct {
    UWord symbol;
    Word offset;
} Value;

typedef struct {
    Value place; /* A stack address or, with SYMBOL_UNKNOWN, a register's offset. */
    Value value;
} Binding;

enum { MOST_BINDINGS = 40 };

typedef struct {
    Bool names_all; /* Every value that is read gets a symbol, the same for the same place. */
    UInt count;
    Binding bindings[MOST_BINDINGS];
} Machine;

/* What a block has done. */
typedef struct {
    Addr last_use; /* The last instruction that went through the pointer or stored it, or 0. */
    Bool keeps;    /* It stored the pointer outside the stack and the block. */
    Bool changes;  /* It wrote to the block, or to what that points at. */
    Value target, tested;
} Effects;

/* Told of each load and store. */
typedef void (*AccessVisitor)(const Op *op, Value address, Value value, void *data);

/* With the pointer in some locations. */
Machine machine_start(Locations copies);

/* One that names all values, at a function's entry. */
Machine machine_start_naming(void);

Bool machines_are_equal(const Machine *one, const Machine *other);

Bool machine_has_pointer(const Machine *machine);

/* Up to any call at its end. `visit` can be NULL. */
Effects machine_run(Machine *machine, const CodeBlock *block, AccessVisitor visit, void *data);

/* Forgets the registers that a call has not preserved, and takes its return address off the stack.
 */
void machine_pass_call(Machine *machine, Value result, UInt preserved);

Value machine_register(const Machine *machine, Int offset);

Locations machine_registers_with(const Machine *machine, Value value);

/* These are for a callee's entry. Where it could find the values that have a symbol, */
Locations machine_arguments(const Machine *machine, UWord symbol);
/* what it would find in one of those locations, */
Value machine_argument(const Machine *machine, Locations one);
/* and whether it is given the address of a local that may have the pointer in it. */
Bool machine_lends_pointer(const Machine *machine);

/* Where the calling convention puts the first `count` arguments. */
Locations first_arguments(UInt count);

/* The function that a block's call of a value ends up in, past any stubs. If the code does not
 * tell, it is the one that the call went to last, or 0. */
Addr machine_callee(const CodeBlock *block, Value target);

/* A bit for each general register that such a call preserves. */
UInt machine_preserved_by(Value target);
