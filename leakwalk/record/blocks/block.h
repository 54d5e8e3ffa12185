#pragma once

#include "core/base/types.h"

/* What the profile keeps about a block, beside its size. */
typedef struct {
    unsigned site;
    uint16_t thread;
} Owner;

/* A copy of what is known about a live block, from any allocator. */
typedef struct {
    Addr start;
    size_t size;      /* As the program asked. */
    unsigned padding; /* What the allocator rounded it up by. */
    Owner owner;
    unsigned foreign_number; /* Among all blocks of foreign heaps, from 1. Otherwise 0. */
} Block;

/* A block of no bytes still holds its own address. */
static inline bool block_holds(const Block *block, Addr address)
{
    return address - block->start < block->size || address == block->start;
}

typedef void (*BlockVisitor)(const Block *block, void *data);
