/* One obstack grows and another is freed. It prints the bytes of the first one's later chunks. */
#include "testing.h"

#include <obstack.h>

OPAQUE static void *get_chunk(long size)
{
    void *chunk = malloc(size);

    REQUIRE(chunk);
    return chunk;
}

#define obstack_chunk_alloc get_chunk
#define obstack_chunk_free free

static struct obstack names, scratch;

int main(void)
{
    obstack_init(&names); /* @begun */
    obstack_init(&scratch);
    int first = obstack_memory_used(&names);
    for (int i = 0; i < 1000; i++) {
        USE(obstack_alloc(&names, 100)); /* @grown */
        USE(obstack_alloc(&scratch, 200));
    }
    obstack_free(&scratch, NULL);
    printf("%d %d\n", first, obstack_memory_used(&names) - first);
    return 0;
}
