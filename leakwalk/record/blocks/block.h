#pragma once

#include "heap/pages.h"

/* A copy of what is known about a live block, from any allocator. */
typedef struct {
    Addr start;
    SizeT size;    /* As the program asked. */
    SizeT padding; /* What the allocator rounded it up by. */
    Owner owner;
} Block;

/* A block of no bytes still holds its own address. */
static inline Bool block_holds(const Block *block, Addr address)
{
    return address - block->start < block->size || address == block->start;
}

typedef void (*BlockVisitor)(const Block *block, void *data);
