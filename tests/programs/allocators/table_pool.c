/* An allocator behind two tables of function pointers, with a copy inlined as a compiler does when
 * it has a profile. It prints what the program can tell of all that. */
#include "testing.h"

typedef struct {
    void *state;
    void *(*get)(void *state, size_t size);
    void (*put)(void *state, void *block);
} Table;

static char *room;
static int puts_seen;

static inline void *usual_get(void *state, size_t size)
{
    char *block = room ?: malloc(100000);

    (void)state;
    room = block + (size + 15) / 16 * 16;
    return block;
}

static void usual_put(void *state, void *block)
{
    puts_seen += !state && block;
}

Table objects = {NULL, usual_get, usual_put};
Table buffers = {NULL, usual_get, usual_put};
void *kept[3];

OPAQUE void *table_get(size_t size)
{
    return objects.get(objects.state, size);
}

OPAQUE int table_is_usual(void)
{
    return objects.get == usual_get && buffers.put == usual_put;
}

INLINED void *get_quickly(const Table *table, size_t size)
{
    return table->get == usual_get ? usual_get(table->state, size) : table->get(table->state, size);
}

int main(void)
{
    kept[0] = table_get(101);
    kept[1] = get_quickly(&objects, 102);
    int is_usual = table_is_usual();
    kept[2] = get_quickly(&buffers, 103);
    buffers.put(buffers.state, table_get(104));
    printf("%d %d\n", is_usual, puts_seen);
    return 0;
}
