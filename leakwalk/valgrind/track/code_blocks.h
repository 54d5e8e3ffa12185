/* The program's machine code, whether or not it has run, in a form that is the same on every
 * target. VEX disassembles it, so none of this can be called during a translation. */
#pragma once

#include "core/base/containers.h"
#include "core/model/objects.h"
#include "valgrind/platform/valgrind_api.h"

/* Each sets the temporary `result`, but for a put and a store. Temporary 0 is never known. */
typedef enum {
    OP_CONSTANT, /* `number`. */
    OP_GET,      /* The register at offset `number`. */
    OP_PUT,      /* That register becomes `first`. */
    OP_LOAD,     /* From the address `first`. `number` is the size, as for a store. */
    OP_STORE,    /* `second`, at the address `first`. */
    OP_OFFSET,   /* `first` plus `number`. */
    OP_SUM,      /* `first` plus `second`. */
    OP_EITHER,   /* `first` or `second`, or a vector of both. */
} OpKind;

typedef struct {
    OpKind kind;
    UInt result, first, second;
    Word number;
    Addr instruction;
} Op;

typedef enum { ENDS_IN_JUMP, ENDS_IN_CALL, ENDS_IN_RETURN, ENDS_IN_INDIRECT_JUMP } BlockEnd;

/* Instructions up to a jump. As with superblocks, one can start in the middle of another. */
typedef struct {
    HashNode node; /* Keyed by the code address of its start. */
    const CodeObject *object;
    Array *instructions; /* Of Addr. */
    Array *ops;
    UInt temporaries;
    Addr last, end; /* Its last instruction, and the address after that. */

    BlockEnd how;
    UInt target; /* The temporary that it calls or jumps to. */
    Addr next;   /* Where it goes on, which after a call is `end`. Or 0. */

    Addr taken;       /* Where its condition leads instead, or 0. */
    Bool is_recorded; /* Paths have a step for that branch. */
    UInt tested;      /* The temporary that the condition compares with 0, if any, */
    Addr if_zero;     /* and where it goes if they are equal. */

    UInt preserved; /* What code_preserved_by has found for a function that starts here, or 0. */
} CodeBlock;

/* NULL if no loaded object has code there. It lasts until that object is unloaded. */
const CodeBlock *code_block_at(Addr address);

/* The number'th place that a block can go on to, or 0 after the last. An indirect jump has those
 * that it has been seen to go to. */
Addr code_successor(const CodeBlock *block, UInt number);

/* Whether it ends in an indirect jump that has stayed in the function. */
Bool code_is_switch(const CodeBlock *block);

/* False if the program has never gone from a block to one of its successors. */
Bool code_may_have_gone(const CodeBlock *from, Addr to);

/* Whether going from a block to one of its successors leaves the function. */
Bool code_leaves_function(const CodeBlock *from, Addr to);

static inline Bool code_block_holds(const CodeBlock *block, Addr address)
{
    return address >= block->node.key && address < block->end;
}

enum { CODE_MOST_BLOCKS = 4000 };

/* An Array of const CodeBlock *: those of one function that two addresses lead to, up to that many.
 * Either address can be 0. */
Array *code_blocks_from(Arena *arena, Addr first, Addr second);

/* Whether a function can go from one address to another with no exception. */
Bool code_leads_to(Addr from, Addr to);

/* A bit for each general register that a function preserves. A compiler that has seen its code
 * counts on all those that it does not write, and not only on those of the convention. */
UInt code_preserved_by(Addr function);
