/* One answer to "why is it still held": some blocks, and the links from a root down to them. It
 * outlasts the walk that found it, and names nothing that debug info can name later. */
#pragma once

#include "base/text.h"
#include "stacks/contexts.h"
#include "walk/kind_names.h"

typedef struct {
    RootKind kind;
    UInt thread;
    Addr address;             /* Of the pointer, or else of the root. */
    const CodeObject *object; /* Of a global. */
    const HChar *variable;    /* Or NULL. */
    const Call *call;         /* Made by the function of a stack frame, or NULL. */
    ContextId context;        /* That made a mapping. */
} ChainRoot;

/* Blocks that are alike. */
typedef struct {
    ULong bytes, count;
    SizeT size;         /* Of each, or 0 if they differ. */
    const HChar *class; /* Or NULL. */
    XArray *contexts;   /* Of ContextId: all that allocated them. Never empty. */
    Bool is_held_inside;
    Bool is_aside; /* Off the chain: the blocks above them alternate with them. */
    Bool has_offset;
    SizeT offset; /* Of the pointer to the next link. */
} ChainLink;

typedef struct {
    LeakKind kind;
    ChainLink held;
    Bool has_root;
    ChainRoot root;
    XArray *links; /* Of ChainLink, from the root down. */
} Chain;

/* The chains of a heap's largest lines. */
typedef struct {
    const HChar *moment; /* Such as "near its peak". */
    ULong heap_bytes;
    XArray *chains; /* Of Chain; NULL if there was no walk. */
} Holdings;

void holdings_print_heading(Printer print, const HChar *moment, ULong heap_bytes);

/* Takes an XArray of Chain. */
void chains_delete(XArray *chains);

/* `amount` stands before the held blocks' origin, in place of their bytes and count, unless NULL.
 */
void chain_print(Printer print, const Chain *chain, const HChar *amount);

/* Not interned, or a script that polls a growing program would make the tool grow too. */
typedef struct {
    HChar text[80];
} AmountText;
AmountText chain_link_amount(const ChainLink *link);

/* Each of these is interned and escaped. */
const HChar *chain_root_label(const ChainRoot *root);
const HChar *chain_link_origin(const ChainLink *link);
const HChar *chain_verdict(LeakKind kind);

/* "from LINE", after the C++ class if there is one. */
const HChar *origin_label(const HChar *class, const HChar *line);

/* A variable, from its symbol and an offset into it. Not escaped. */
const HChar *global_label(const HChar *symbol, SizeT offset);
