/* Has something for each recorder, kind of tracking and report command to find. In one round:
 *
 *   remember   keeps 10 x 500 B in `cache`, which it writes and nothing reads
 *   reserve    keeps 64 x 64 KiB in `spare`, which nothing touches
 *   prepare    makes 300 B, which `overwrite` loses
 *   make_item  makes 20 x 40 B, of which 10 are lost, since `audit` keeps a reference
 *   tag        keeps 600 B by a pointer whose lowest bit is set
 *   scratch    makes and frees 30 x 2,000 B
 *   acquire    opens 3 descriptors, and maps 1 MiB
 *
 * It does one round. With "serve" it does one for each line of input, and with "snapshot" it then
 * asks for asked.ms. Files in tests/profiles hold these figures, so do not change them. */
#include "leakwalk.h"
#include "testing.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct Entry {
    struct Entry *next;
} Entry;

typedef struct {
    int references;
    char text[36];
} Item;

Entry *cache;
void *spare[64];
void *volatile slot;
char *tagged;

OPAQUE static void remember(void)
{
    for (int i = 0; i < 10; i++) {
        Entry *entry = malloc(500);

        entry->next = cache;
        cache = entry;
    }
}

OPAQUE static void reserve(void)
{
    for (int i = 0; i < 64; i++)
        spare[i] = spare[i] ?: malloc(64 << 10);
}

OPAQUE static void prepare(void)
{
    slot = malloc(300);
}

OPAQUE static void overwrite(void)
{
    slot = NULL;
}

OPAQUE static Item *make_item(void)
{
    Item *item = malloc(sizeof *item);

    item->references = 1;
    return item;
}

OPAQUE static void hold(Item *item)
{
    item->references++;
}

OPAQUE static void drop(Item *item)
{
    if (--item->references == 0)
        free(item);
}

OPAQUE static void audit(Item *item, int number)
{
    hold(item);
    if (number % 2)
        drop(item);
    AFTERWARDS();
}

OPAQUE static void tag(void)
{
    tagged = &((char *)malloc(600))[1];
}

OPAQUE static void scratch(void)
{
    for (int i = 0; i < 30; i++) {
        void *brief = malloc(2000);

        USE(brief);
        free(brief);
    }
}

OPAQUE static void acquire(void)
{
    for (int i = 0; i < 3; i++)
        REQUIRE(open("/dev/null", O_RDONLY) >= 0);
    REQUIRE(mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

OPAQUE static void do_round(void)
{
    remember();
    reserve();
    prepare();
    overwrite();
    for (int i = 0; i < 20; i++) {
        Item *item = make_item();

        audit(item, i);
        drop(item);
    }
    tag();
    scratch();
    acquire();
    wipe_stack();
}

/* Without stdio, which has blocks of its own. */
static void serve(void)
{
    char letter;

    REQUIRE(write(1, "ready\n", 6) == 6);
    while (read(0, &letter, 1) == 1) {
        if (letter != '\n')
            continue;
        do_round();
        REQUIRE(write(1, "done\n", 5) == 5);
    }
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";

    if (strcmp(mode, "serve") == 0)
        serve();
    else
        do_round();
    if (strcmp(mode, "snapshot") == 0)
        LEAKWALK_SNAPSHOT("asked.ms");
    wipe_stack();
    return 0;
}
