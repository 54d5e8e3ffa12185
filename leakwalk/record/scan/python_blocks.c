#include "record/scan/python_blocks.h"

#include "core/base/progress.h"

static void set_block(PythonBlocks *python, NodeId number, Addr start, const PythonPart *part,
                      NodeId owner)
{
    unsigned word = python->numbers->process->word_bytes;

    python->blocks[number] = (PythonBlock){part->class,
                                           owner,
                                           MIN((part->start - start) / word, PYTHON_MOST_SKIPPED),
                                           MIN((part->end - start) / word, PYTHON_ALL_WORDS),
                                           part->object ? (part->object - start) / word : 0,
                                           .is_object = !part->owner};
    python->numbers->blocks[number].is_collectable = true;
}

static void meet_block(const Block *block, BlockTraits traits, void *data)
{
    PythonBlocks *python = data;
    PythonPart part = python_names_meet(python->names, block);

    (void)traits;
    progress("finding Python's objects", python->met, python->numbers->count);
    if (part.class)
        set_block(python, python->met, block->start, &part, NO_NODE);
    python->met++;
}

static NodeId block_around(const BlockNumbers *numbers, Addr address, size_t *inside)
{
    return numbers_may_hold(numbers, address) ? numbers_find(numbers, address, inside) : NO_NODE;
}

/* A small set has its table within it. Any other part that looks like an object does so by chance.
 */
static void take_part(const PythonPart *part, void *data)
{
    PythonBlocks *python = data;
    size_t inside;
    NodeId number = block_around(python->numbers, part->start, &inside);
    NodeId owner = block_around(python->numbers, part->owner, &(size_t){0});

    if (number == NO_NODE || number == owner)
        return;

    PythonBlock *block = &python->blocks[number];

    if (!part->owner && block->is_object)
        block->class = part->class;
    else if (part->owner && (!block->class || block->is_object))
        set_block(python, number, part->start - inside, part, owner);
}

PythonBlocks *python_blocks_find(BlockNumbers *numbers)
{
    Arena *arena = numbers->arena;
    PythonBlocks *python = NEW_IN(arena, PythonBlocks, 1);

    *python = (PythonBlocks){numbers, python_names_start(numbers->process, arena),
                             .blocks = NEW_IN(arena, PythonBlock, numbers->count + 1)};
    numbers->process->each_block(numbers->process, arena, meet_block, python);
    python_names_finish(python->names, take_part, python);
    return python;
}

const PythonWord *python_blocks_word(PythonBlocks *python, Addr place)
{
    const PythonWord *words = python->names->words->elements;
    size_t count = python->names->words->count;

    while (python->next_word < count && words[python->next_word].place < place)
        python->next_word++;
    return python->next_word < count && words[python->next_word].place == place
               ? &words[python->next_word]
               : NULL;
}

/* The start of the pool that has a page, or 0. */
static Addr pool_around(Process *process, Addr page, PythonPool *pool)
{
    Addr large = ROUND_DOWN(page, POOL_LARGEST_BYTES);

    if (python_pool_at(process, large, pool) && page - large < pool->bytes)
        return large;
    return python_pool_at(process, page, pool) ? page : 0;
}

bool python_blocks_is_unused(PythonBlocks *python, Addr place)
{
    const PythonPool *pool = &python->pool;

    if (python->page != ROUND_DOWN(place, POOL_SMALLEST_BYTES)) {
        python->page = ROUND_DOWN(place, POOL_SMALLEST_BYTES);
        python->pool_start = pool_around(python->numbers->process, python->page, &python->pool);
    }
    if (!python->pool_start)
        return false;

    size_t index = (place - python->pool_start - pool->header_bytes) / pool->block_bytes;

    return index >= pool->count || pool->is_free[index];
}

/* The rest is small, and goes with the arena. */
void python_blocks_destroy(PythonBlocks *python)
{
    array_delete(python->names->words);
    arena_free(python->numbers->arena, python->blocks);
}
