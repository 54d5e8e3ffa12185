/* Wrappers of many shapes, and constructors that look like them. Each line that should get the
 * blame has a tag, and the blocks that it leaves have the bytes that test_found_wrappers.py says.
 */
#include "testing.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/valgrind.h>

#ifdef __clang__
#define LOCAL static OPAQUE
#else
#define LOCAL static __attribute__((noinline, noclone)) /* On x86 it takes registers. */
#endif

enum { ROUNDS = 20, HEADER = 16 };

void *volatile kept[2000];
size_t kept_count;
volatile size_t kind_sizes[] = {48, 112};

OPAQUE void keep(void *block)
{
    kept[kept_count++] = block;
}

OPAQUE void *xmalloc(size_t size)
{
    void *block = malloc(size ? size : 1);

    if (!block)
        abort();
    return block;
}

OPAQUE void *by_tail_call(size_t size)
{
    return malloc(size);
}

OPAQUE void *with_header(size_t size)
{
    size_t *header = xmalloc(HEADER + size);

    *header = size;
    return (char *)header + HEADER;
}

OPAQUE void *zeroed(size_t size)
{
    return memset(with_header(size), 0, size);
}

OPAQUE void *with_guard(size_t size)
{
    char *block = xmalloc(size + HEADER);

    memset(block + size, 0x5a, HEADER);
    return block;
}

OPAQUE void *rounded(const char *file, int line, int size)
{
    return *file && line ? xmalloc((size + 15) & ~15) : NULL;
}

OPAQUE void *for_array(size_t count, size_t size)
{
    return count < SIZE_MAX / size ? xmalloc(count * size) : NULL;
}

LOCAL void *resized(void *block, size_t size)
{
    void *moved = realloc(block, size);

    if (!moved)
        abort();
    return moved;
}

OPAQUE void *late_second_size(size_t size)
{
    return xmalloc(size);
}

void *(*volatile allocate)(size_t) = zeroed;

OPAQUE void use_wrappers(int round)
{
    size_t size = 100 + 100 * (round % 2);

    keep(xmalloc(size));                          /* @plain */
    keep(by_tail_call(size));                     /* @tail */
    keep(allocate(size));                         /* @layers */
    keep(with_guard(size));                       /* @guard */
    keep(rounded(__FILE__, __LINE__, (int)size)); /* @rounded */
    keep(for_array(size / 4, 4));                 /* @array */
    keep(resized(NULL, size));                    /* @resized */
    keep(NULL);
}

OPAQUE void *new_fixed(int id)
{
    int *node = xmalloc(32); /* @fixed */

    *node = id;
    return node;
}

/* In a loop, the size is still in a register when it is next called. */
OPAQUE void *new_of_kind(int kind)
{
    return calloc(1, kind_sizes[kind]); /* @kind */
}

OPAQUE void *new_vector(size_t count)
{
    return xmalloc(count * sizeof(double)); /* @vector */
}

OPAQUE void *new_message(size_t length)
{
    uint32_t *message = xmalloc(3 * sizeof *message + length); /* @message */

    *message = length;
    return message;
}

OPAQUE void *new_buffer(size_t size)
{
    void **buffer = xmalloc(8); /* @buffer */

    *buffer = xmalloc(size); /* @contents */
    return buffer;
}

OPAQUE char *copy_of(const char *text)
{
    size_t size = strlen(text) + 1;

    return memcpy(xmalloc(size), text, size); /* @copy */
}

/* It leaves the block in the result's register. */
OPAQUE void store_block(size_t size)
{
    kept[0] = xmalloc(size); /* @stored */
}

OPAQUE void use_constructors(int round)
{
    size_t size = 100 + 100 * (round % 2);

    keep(new_fixed(32 - round));
    keep(new_vector(size));
    keep(new_message(size));
    keep(new_buffer(size));
    keep(copy_of(round % 2 ? "a text that has forty bytes, as you see" : "nine and."));
    store_block(size);
    keep(kept[0]);
    keep(NULL);
}

/* The arguments are monitor commands, to run at the end. */
int main(int count, char **arguments)
{
    keep(NULL);
    for (int round = 0; round < ROUNDS; round++) {
        use_wrappers(round);
        use_constructors(round);
    }
    for (int round = 0; round < 2 * ROUNDS; round++)
        kept[kept_count++] = new_of_kind(round >= ROUNDS);
    for (int round = 0; round <= 10 * ROUNDS; round++)
        keep(late_second_size(round < 10 * ROUNDS ? 8 : 400)); /* @late */
    for (int i = 1; i < count; i++) {
        VALGRIND_PRINTF("@@\n");
        VALGRIND_MONITOR_COMMAND(arguments[i]);
    }
    return 0;
}
