/* One answer to "why is it still held": some blocks, and the links from a root down to them. It
 * outlasts the walk that found it, and names nothing that debug info can name later. */
#pragma once

#include "core/model/leak_kinds.h"
#include "core/model/notes.h"
#include "core/model/root.h"
#include "core/model/shares.h"

/* What debug info says of a block. Its text, and a field's, is interned and escaped. */
typedef struct {
    const char *label; /* Or NULL, if it is not known. */
    bool is_inside;    /* Of a standard container or smart pointer. */
    bool is_plumbing;  /* It only leads to more of that, as a hash table's buckets do. */
} BlockType;

/* Where a block or a global has a pointer, as the programmer would write it. */
typedef struct {
    const char *name;      /* Such as "slots[3].name". Empty for the whole; NULL if not known. */
    const char *container; /* Its type, if that is of the standard library. Or NULL. */
} Field;

/* The fields of some pointers. It is empty if they are many, or one is not known. */
typedef struct {
    Field fields[3];
    uint8_t count;
    bool is_unknown;
} FieldSet;

/* A root, or one word of it. */
typedef struct {
    Root root;            /* Its address is the word's, if one is meant. */
    const char *variable; /* Such as "table+16" or "config.name", or NULL. */
} ChainRoot;

/* Blocks that are alike. */
typedef struct {
    ULong bytes, count;
    size_t size;       /* Of each, or 0 if they differ. */
    const char *class; /* Or NULL. */
    Array *usage;      /* Where they came from. Never empty. */
    Array *stores;     /* A usage of who stored the pointers to them, or NULL if none is known. */
    bool is_held_inside;
    bool is_aside; /* Off the chain: the blocks above them alternate with them. */
    bool has_offset;
    size_t offset; /* Of the pointer to the next link. */
    BlockType type;
    FieldSet onward;  /* Their pointers to the next link. */
    FieldSet between; /* Their pointers to each other, on the way there. */
} ChainLink;

typedef struct {
    LeakKind kind;
    ChainLink held;
    bool has_root;
    ChainRoot root;
    const char *root_container; /* As a field's. */
    Array *links;               /* Of ChainLink, from the root down. */
    Array *clues;               /* Of Clue, on the blocks and their holders. Can be NULL. */
} Chain;

/* Lost cycles that go through like blocks in the same order. */
typedef struct {
    Share hanging; /* Their own blocks, and all that those lead to. */
    ULong count;
    Array *links; /* Of ChainLink: the runs of like blocks around one of them. */
    ULong more;   /* Its blocks that come after those. */
} LostCycle;
