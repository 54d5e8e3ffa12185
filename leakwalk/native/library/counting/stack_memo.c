#include "native/library/counting/stack_memo.h"

#include "native/library/base/own_memory.h"

#include <string.h>

enum { FIRST_BITS = 8, GROWTH_BITS = 3, LAST_BITS = 14, WORDS_A_SLOT = 16 };

static long spare_bytes = 16 << 20; /* For growth. */

static size_t bytes_for(unsigned bits)
{
    return (sizeof(MemoTurn) + WORDS_A_SLOT * sizeof(StackWord)) << bits;
}

void memo_clear(StackMemo *memo)
{
    if (memo->turns)
        memset(memo->turns, 0, sizeof(MemoTurn) << memo->turn_bits);
    memo->turn_count = memo->word_count = 0;
}

static bool take_spare(long bytes)
{
    long spare = __atomic_load_n(&spare_bytes, __ATOMIC_RELAXED);

    return spare >= bytes && __atomic_compare_exchange_n(&spare_bytes, &spare, spare - bytes, false,
                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static void start_again(StackMemo *memo)
{
    unsigned bits = memo->turns ? memo->turn_bits + GROWTH_BITS : FIRST_BITS;
    bool may_grow = !memo->turns || (bits <= LAST_BITS && take_spare((long)bytes_for(bits)));
    MemoTurn *larger = may_grow ? own_map(bytes_for(bits)) : NULL;

    if (!larger) {
        memo_clear(memo);
        return;
    }
    if (memo->turns)
        own_unmap(memo->turns, bytes_for(memo->turn_bits));
    *memo = (StackMemo){larger, .turn_bits = bits};
}

static bool is_full(const StackMemo *memo)
{
    return memo->turn_count >= (1U << memo->turn_bits) / 2 ||
           memo->word_count + UNWIND_MOST_WORDS >= (unsigned)WORDS_A_SLOT << memo->turn_bits;
}

void memo_add(StackMemo *memo, const Unwinder *unwinder, Addr caller, Addr number)
{
    if (is_full(memo))
        start_again(memo);
    if (!memo->turns)
        return;

    const StackTop *top = &unwinder->top;
    const StackWord *changed = memo_follow(memo, top, caller);
    StackWord *trail = (StackWord *)&memo->turns[1 << memo->turn_bits] + memo->word_count;
    unsigned count = unwind_words(unwinder, changed ? changed->at : NULL, trail);

    if (count == UNWIND_NO_WORDS)
        return;
    if (changed)
        *memo_turn(memo, (Addr)changed, *changed->at, 0) =
            (MemoTurn){(Addr)changed, *changed->at, trail};
    else
        *memo_turn(memo, top->sp, top->pc, caller) = (MemoTurn){top->sp, top->pc, trail};
    trail[count] = (StackWord){&memo->end, number};
    memo->word_count += count + 1;
    memo->turn_count++;
}
