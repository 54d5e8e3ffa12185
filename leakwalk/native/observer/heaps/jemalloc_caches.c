/* A thread has a row of bins among its variables. Each has a stack of blocks that grows down, and
 * the stacks lie side by side in one block. */
#include "native/observer/heaps/jemalloc_caches.h"

enum { LARGEST_STACK = 1 << 16 };

typedef struct {
    Heaps *heaps;
    bool is_5_3;
    size_t word, bin_bytes;
    size_t fields_offset; /* In 5.3: past the pointer and a 64-bit count of requests. */
} Search;

/* The words that point at its blocks. It has no end if it is no bin. */
typedef struct {
    Addr first, end;
} Stack;

/* The pointer is to the top. The lowest 16 bits of three addresses follow: the highest that the
 * top has lately been, and where it is when the stack is full and when it is empty. */
static Stack stack_in_5_3(const Search *search, Addr pointer)
{
    Process *process = search->heaps->process;
    Addr top = process_word(process, pointer);
    struct {
        uint16_t lately, full, empty;
    } low;

    if (!process->read(process, pointer + search->fields_offset, &low, sizeof low))
        return (Stack){0};

    uint16_t room = low.empty - low.full;
    uint16_t used = low.empty - top;

    return top && room && (top | room | used) % search->word == 0 && used <= room &&
                   (uint16_t)(low.empty - low.lately) <= room
               ? (Stack){top, top + used}
               : (Stack){0};
}

/* The pointer is to the end. Before it come the fewest blocks that it has lately had, how many it
 * has, and a count of requests. */
static Stack stack_before_5_3(const Search *search, Addr pointer)
{
    Process *process = search->heaps->process;
    Addr end = process_word(process, pointer);
    struct {
        int32_t fewest, count;
    } header;

    return process->read(process, pointer - 16, &header, sizeof header) && header.fewest >= -1 &&
                   header.fewest - 1 <= header.count &&
                   (uint32_t)header.count < LARGEST_STACK / search->word && end % search->word == 0
               ? (Stack){end - header.count * search->word, end}
               : (Stack){0};
}

static Stack stack_at(const Search *search, Addr pointer)
{
    return search->is_5_3 ? stack_in_5_3(search, pointer) : stack_before_5_3(search, pointer);
}

static bool follows(Stack lower, Stack upper)
{
    return lower.end && upper.first >= lower.end && upper.end - lower.end - 1 < LARGEST_STACK;
}

static bool is_in_row(const Search *search, Addr pointer)
{
    enum { BEYOND_CHANCE = 4 };
    Addr first = pointer;
    Addr last = pointer;
    size_t step = search->bin_bytes;
    unsigned count = 1;

    for (;
         count < BEYOND_CHANCE && follows(stack_at(search, first - step), stack_at(search, first));
         count++)
        first -= step;
    for (; count < BEYOND_CHANCE && follows(stack_at(search, last), stack_at(search, last + step));
         count++)
        last += step;
    return count == BEYOND_CHANCE;
}

static FoundBlock *block_in(const Search *search, Addr word)
{
    return heaps_block_at(search->heaps, process_word(search->heaps->process, word));
}

/* Above its top a stack still has the blocks that it has given out, so it must not be scanned. A
 * thread that has ended leaves its row, with every bin empty and the stacks' block freed. */
static void look_for_bin(Addr address, Addr word, void *data)
{
    const Search *search = data;
    Stack stack = heaps_span_at(search->heaps, word) ? stack_at(search, address) : (Stack){0};

    if (stack.first == stack.end || !is_in_row(search, address))
        return;

    FoundBlock *stacks = heaps_block_holding(search->heaps, stack.first);
    size_t size = 0;

    /* A thread that was just emptying the bin has given some of them back. */
    for (Addr at = stack.first; at < stack.end; at += search->word) {
        const FoundBlock *block = block_in(search, at);

        if (block && block->size != (size = size ?: block->size))
            return;
    }
    for (Addr at = stack.first; at < stack.end; at += search->word) {
        if (block_in(search, at))
            block_in(search, at)->use = BLOCK_IS_CACHED;
    }
    if (stacks && size)
        stacks->use = BLOCK_IS_OWN;
}

/* Only x86 does not align 64-bit numbers. */
void jemalloc_mark_cached(Heaps *heaps, bool is_5_3)
{
    bool is_packed = strcmp(heaps->target, "x86") == 0;
    Search search = {heaps, is_5_3, heaps->process->word_bytes, is_packed ? 20 : 24,
                     is_packed ? 12 : 16};

    heaps_each_word(heaps, look_for_bin, &search);
}
