/* How a graph is coded in the profile file. docs/design/profile-format.md explains it.
 *
 * Each item starts with a varint whose lowest bits are its tag. Most of an item is a difference
 * from the one before, so the writer and the reader keep the same GraphCoding. */
#pragma once

#include "core/graph/sink.h"

enum {
    /* A tag below this is a firm pointer to a block's start, and the number of words skipped. */
    TAG_ANY_POINTER = 6,
    TAG_NODE = 7,
    TAG_BITS = 3,
};

/* The rest of a node's first varint. A block says what differs from the block before. */
enum { NODE_IS_ROOT = 1, BLOCK_HAS_STEP = 2, BLOCK_HAS_SIZE = 4, BLOCK_HAS_ORIGIN = 8 };
/* Or it is no node: a note on the latest block, or who stored the pointers that follow. */
enum { ITEM_IS_NOTE = 16, ITEM_IS_STORE = 32 };
/* A note's evidence comes before it, as notes of kinds that earlier readers pass over. */
enum { NOTE_OF_GRADE = 64, NOTE_OF_RELEASES, NOTE_OF_HOLDER };
enum { ROOT_HAS_STEP = 2, ROOT_HAS_DETAILS = 4 };

enum { ORIGIN_IS_COLLECTABLE = 1, ORIGIN_IS_IGNORED = 2, ORIGIN_HAS_EPOCH = 4, ORIGIN_BITS = 3 };
enum { POINTER_IS_FIRM = 1, POINTER_HAS_VARIABLE = 2, POINTER_BITS = 2 };

enum { GRAPH_LONGEST_TEXT = 1 << 16 };

typedef struct {
    unsigned word_bytes;
    NodeId blocks_done;
    BlockFacts block;    /* The latest. */
    Addr step;           /* From the start of the one before to its own. */
    Root root;           /* The latest. */
    Addr next_word;      /* Just after the node's latest pointer. */
    NodeId target;       /* The latest pointer's, or else the block itself. */
    ContextId stored_in; /* The latest pointer's. */
} GraphCoding;

static inline void coding_pass_block(GraphCoding *coding, const BlockFacts *block)
{
    coding->step = block->start - coding->block.start;
    coding->block = *block;
    coding->next_word = ROUND_UP(block->start, coding->word_bytes);
    coding->target = coding->blocks_done++;
}

static inline void coding_pass_root(GraphCoding *coding, const Root *root)
{
    coding->root = *root;
    coding->next_word = root->address;
}

static inline void coding_pass_pointer(GraphCoding *coding, const Pointer *pointer)
{
    coding->next_word = pointer->address + coding->word_bytes;
    coding->target = pointer->target;
}

/* FNV-1a, of each piece of data. */
static inline uint32_t graph_checksum(const uint8_t *bytes, size_t count)
{
    uint32_t sum = 2166136261U;

    for (size_t i = 0; i < count; i++)
        sum = (sum ^ bytes[i]) * 16777619U;
    return sum;
}
