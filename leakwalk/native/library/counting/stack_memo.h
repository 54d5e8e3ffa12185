/* Knows a stack again without unwinding it, and gives a number for it, such as its site.
 *
 * What unwinding finds depends only on where it starts and on the words that it reads. A trail is
 * those words for one stack, in the order of reading, so each is safe to read while all before it
 * are unchanged. Where one has changed, its new value may name a turn to another trail. So a known
 * stack costs one comparison for each frame.
 *
 * A full memo starts again, with more room while the threads have taken under 16 MB for that. */
#pragma once

#include "native/library/unwind/unwind.h"

/* From a word that has another value. A stack's first is from its stack pointer, with its pc. */
typedef struct {
    Addr from, value;
    const StackWord *to;
} MemoTurn;

/* A zeroed one is empty. */
typedef struct {
    MemoTurn *turns; /* Open addressing, at most half full. The words lie after them. */
    unsigned turn_bits;
    unsigned turn_count, word_count;
    Addr end; /* Stays 0. A trail's last word is here, and has the number as its value. */
} StackMemo;

/* The turn, or the empty slot for it. */
static inline MemoTurn *memo_turn(const StackMemo *memo, Addr from, Addr value, Addr spread)
{
    uint32_t hash = (uint32_t)((from << 9) + value + spread) * 0x9e3779b1U;

    for (unsigned at = hash >> (32 - memo->turn_bits);; at = (at + 1) % (1U << memo->turn_bits)) {
        MemoTurn *turn = &memo->turns[at];

        if (LIKELY(turn->from == from && turn->value == value) || !turn->from)
            return turn;
    }
}

/* Gives the word at which the trails end for this stack, or NULL if none starts where it does.
 * `caller` only chooses a likely trail to begin with. */
static inline const StackWord *memo_follow(const StackMemo *memo, const StackTop *top, Addr caller)
{
    const StackWord *word = NULL;

    for (const MemoTurn *turn = memo_turn(memo, top->sp, top->pc, caller); turn->from;
         turn = memo_turn(memo, (Addr)word, *word->at, 0)) {
        word = turn->to;
#pragma GCC unroll 4
        while (*word->at == word->value)
            word++;
        if (word->at == &memo->end)
            break;
    }
    return word;
}

/* 0 if the stack is not known. */
static inline Addr memo_find(const StackMemo *memo, const StackTop *top, Addr caller)
{
    const StackWord *last = LIKELY(memo->turns) ? memo_follow(memo, top, caller) : NULL;

    return last && last->at == &memo->end ? last->value : 0;
}

/* Takes the stack that has just been unwound, which the memo does not know. It does nothing if
 * unwind_words cannot describe that, or there is no memory. */
void memo_add(StackMemo *memo, const Unwinder *unwinder, Addr caller, Addr number);

void memo_clear(StackMemo *memo);
