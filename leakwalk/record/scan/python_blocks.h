/* What record/python/ says of a heap, by the scan's numbers for its blocks. */
#pragma once

#include "record/python/names.h"
#include "record/python/pools.h"
#include "record/scan/block_numbers.h"

enum { PYTHON_ALL_WORDS = (1 << 20) - 1, PYTHON_MOST_SKIPPED = UINT8_MAX };

/* As a PythonPart. It is all zeros for a block that is not Python's. */
typedef struct {
    const char *class;
    NodeId owner; /* Or NO_NODE. */
    unsigned first_word : 8, end_word : 20;
    unsigned object_word : 3;
    unsigned is_object : 1;
} PythonBlock;

typedef struct {
    BlockNumbers *numbers;
    PythonNames *names;
    PythonBlock *blocks;
    NodeId met;
    size_t next_word;
    Addr page, pool_start; /* The latest root's, and that of its pool or 0. */
    PythonPool pool;
} PythonBlocks;

/* Reads every block's header, and marks Python's as ones that any pointer holds. It takes 16
 * bytes a block, and four words for each container and each attribute. */
PythonBlocks *python_blocks_find(BlockNumbers *numbers);

/* NULL if nothing is known of a word. Words must be asked about in order of address. */
const PythonWord *python_blocks_word(PythonBlocks *python, Addr place);

/* Whether a root's word is in a pool of pymalloc's, but in no block that is in use. */
bool python_blocks_is_unused(PythonBlocks *python, Addr place);

void python_blocks_destroy(PythonBlocks *python);
