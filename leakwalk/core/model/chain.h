/* One answer to "why is it still held": some blocks, and the links from a root down to them. It
 * outlasts the walk that found it, and names nothing that debug info can name later. */
#pragma once

#include "core/model/leak_kinds.h"
#include "core/model/root.h"
#include "core/model/shares.h"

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
    bool is_held_inside;
    bool is_aside; /* Off the chain: the blocks above them alternate with them. */
    bool has_offset;
    size_t offset; /* Of the pointer to the next link. */
} ChainLink;

typedef struct {
    LeakKind kind;
    ChainLink held;
    bool has_root;
    ChainRoot root;
    Array *links; /* Of ChainLink, from the root down. */
} Chain;

/* Lost cycles that go through like blocks in the same order. */
typedef struct {
    Share hanging; /* Their own blocks, and all that those lead to. */
    ULong count;
    Array *links; /* Of ChainLink: the runs of like blocks around one of them. */
    ULong more;   /* Its blocks that come after those. */
} LostCycle;
