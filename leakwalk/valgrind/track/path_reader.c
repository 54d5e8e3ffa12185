#include "valgrind/track/path_reader.h"

/* The oldest steps have too few bits left behind them to be checked. */
enum { BITS_UNCHECKED = 4 * PATH_BITS_OF_A_STEP, MOST_TRIES = 20000 };

typedef struct {
    HashNode node; /* Keyed by a block's start. */
    Array *blocks; /* Those that lead there. */
} Predecessors;

/* A block that may have been on the path, and the word as it was when the block started. */
typedef struct {
    const CodeBlock *block;
    ULong branches;
    UInt bits;
    Int later; /* The number of the guess that follows it on the path, or -1. */
} Guess;

static HashTable find_predecessors(Arena *arena, const Array *blocks)
{
    HashTable all = {.arena = arena};

    for (SizeT i = 0; i < array_size(blocks); i++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, blocks, i);
        Addr to;

        for (UInt number = 0; (to = code_successor(block, number)); number++) {
            Predecessors *found = HASH_NODE(Predecessors, all, to);

            found->blocks = found->blocks ?: NEW_ARRAY_IN(arena, const CodeBlock *);
            if (code_may_have_gone(block, to))
                array_add(found->blocks, &block);
        }
    }
    return all;
}

/* False if the word does not end in that branch. */
static Bool undo_branch(Guess *guess, Addr target)
{
    const CodeBlock *block = guess->block;
    Bool is_switch = target && code_is_switch(block) && paths_record_switch(block->last);

    if (!block->is_recorded && !is_switch)
        return True;
    ULong shifted = guess->branches ^ (is_switch ? target : path_step(block->last, target));

    guess->bits -= PATH_BITS_OF_A_STEP;
    guess->branches = shifted >> PATH_BITS_OF_A_STEP & ((1ULL << guess->bits) - 1);
    return shifted % (1 << PATH_BITS_OF_A_STEP) == 0;
}

/* Whether the guess only goes round a loop that has no recorded branch. */
static Bool is_repeated(const Array *guesses, Guess guess)
{
    for (Int at = guess.later; at >= 0; at = ARRAY_AT(Guess, guesses, at)->later) {
        const Guess *later = ARRAY_AT(Guess, guesses, at);

        if (later->bits != guess.bits || later->block == guess.block)
            return later->bits == guess.bits;
    }
    return False;
}

/* The path can end in a return, or in a tail call, that has a condition. */
static void guess_last_blocks(Array *guesses, const Array *blocks, FramePath path)
{
    for (SizeT i = 0; i < array_size(blocks); i++) {
        Guess guess = {*ARRAY_AT(const CodeBlock *, blocks, i), path.branches, 64, -1};
        const CodeBlock *block = guess.block;
        Bool is_out = block->taken && code_leaves_function(block, block->taken);

        if (code_block_holds(block, path.end) &&
            (path.end < block->last || undo_branch(&guess, is_out ? block->taken : block->next)))
            array_add(guesses, &guess);
    }
}

static Array *blocks_from(Arena *arena, const Array *guesses, Int first, Addr start)
{
    Array *path = NEW_ARRAY_IN(arena, const CodeBlock *);

    for (Int at = first; at >= 0; at = ARRAY_AT(Guess, guesses, at)->later) {
        const Guess *guess = ARRAY_AT(Guess, guesses, at);

        const CodeBlock *block = guess->block;

        if (code_block_holds(block, start) && code_block_at(start)) {
            array_truncate(path, 0);
            block = code_block_at(start);
        }
        if (guess->bits >= BITS_UNCHECKED)
            array_add(path, &block);
    }
    return path;
}

Array *path_read_back(Arena *arena, const Array *blocks, FramePath path, Addr start)
{
    HashTable predecessors = find_predecessors(arena, blocks);
    Array *guesses = NEW_ARRAY_IN(arena, Guess);
    Int best = -1; /* If no path fits to its beginning: the longest that fits from `start`. */
    UInt fewest_bits = 64 + 1;

    guess_last_blocks(guesses, blocks, path);
    for (SizeT done = 0; done < array_size(guesses) && done < MOST_TRIES; done++) {
        Guess guess = *ARRAY_AT(Guess, guesses, done);
        Addr address = guess.block->node.key;
        const Predecessors *before = hash_find(&predecessors, address);

        if (!guess.bits || (address == path.entry && !guess.branches))
            return blocks_from(arena, guesses, (Int)done, start);
        if (code_block_holds(guess.block, start) && guess.bits < fewest_bits) {
            best = (Int)done;
            fewest_bits = guess.bits;
        }
        for (SizeT i = 0; before && i < array_size(before->blocks); i++) {
            Guess earlier = {*ARRAY_AT(const CodeBlock *, before->blocks, i), guess.branches,
                             guess.bits, (Int)done};

            if (undo_branch(&earlier, address) && !is_repeated(guesses, earlier))
                array_add(guesses, &earlier);
        }
    }
    return blocks_from(arena, guesses, best, start);
}
