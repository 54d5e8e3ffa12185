/* allocator_stress ROUNDS ALIGNMENT: random requests of every size. Checks that blocks are aligned
 * and keep their contents, and prints the bytes live at the end and at the peak. */
#include "testing.h"

#include <malloc.h>
#include <stdint.h>
#include <unistd.h>

enum { SLOTS = 2000, STRIDE = 1021 };

static struct {
    unsigned char *start;
    size_t size;
} slots[SLOTS];

static unsigned pick(unsigned count)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % count;
}

static void stamp(unsigned slot)
{
    for (size_t at = 0; at < slots[slot].size; at += STRIDE)
        slots[slot].start[at] = slot | 1;
    slots[slot].start[slots[slot].size - 1] = slot | 1;
}

static void check(const unsigned char *start, size_t size, unsigned char value)
{
    for (size_t at = 0; at < size; at += STRIDE)
        REQUIRE(start[at] == value);
}

static unsigned char *replace(unsigned slot, size_t size)
{
    unsigned char *block = slots[slot].start;
    size_t alignment = (size_t)16 << pick(12);

    if (pick(2)) {
        block = realloc(block, size);
        check(block, size < slots[slot].size ? size : slots[slot].size, slot | 1);
        return block;
    }
    free(block);
    if (pick(4)) {
        block = calloc(1, size);
        check(block, size, 0);
    } else {
        block = memalign(alignment, size);
        REQUIRE((uintptr_t)block % alignment == 0);
    }
    return block;
}

int main(int count, char **arguments)
{
    size_t live = 0;
    size_t peak = 0;

    REQUIRE(count == 3);
    for (long round = strtol(arguments[1], NULL, 10); round > 0; round--) {
        unsigned slot = pick(SLOTS);
        size_t size = 1 + pick(1U << (pick(100) ? 4 + pick(13) : 23 - pick(6)));

        check(slots[slot].start, slots[slot].size, slot | 1);
        REQUIRE(!slots[slot].size ||
                slots[slot].start[slots[slot].size - 1] == (unsigned char)(slot | 1));
        live += size - slots[slot].size;
        peak = live > peak ? live : peak;
        slots[slot].start = replace(slot, size);
        slots[slot].size = size;
        REQUIRE((uintptr_t)slots[slot].start % strtoul(arguments[2], NULL, 10) == 0);
        stamp(slot);
    }
    char line[64]; /* stdio would allocate. */
    return write(1, line, sprintf(line, "%zu %zu\n", live, peak)) < 0;
}
