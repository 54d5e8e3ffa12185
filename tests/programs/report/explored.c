/* For the page: a cache that grows between marks, through a wrapper with two callers; a spike; a
 * list from the same stacks, which another line stores and which is read; a block that two roots
 * share; lost blocks and a lost cycle; and open descriptors. An argument gives the entries of a
 * round. With a second, two roots share that list too, the spike is small, and other blocks are
 * lost. */
#include "testing.h"

#include <fcntl.h>
#include <leakwalk.h>
#include <string.h>

typedef struct Entry {
    struct Entry *next;
    char *key, *value;
} Entry;

typedef struct Partner {
    struct Partner *other;
    char bytes[3000];
} Partner;

Entry *cache, *recent, *alias;
char *settings, *defaults;

OPAQUE static void *xmalloc(size_t size)
{
    void *block = malloc(size); /* @wrapper */

    REQUIRE(block);
    return block;
}

OPAQUE static void keep_recent(Entry *entry)
{
    entry->next = recent;
    recent = entry; /* @recent */
}

OPAQUE static void remember(Entry **list)
{
    Entry *entry = malloc(sizeof *entry); /* @entry */

    entry->key = xmalloc(40);                            /* @key */
    entry->value = xmalloc(list == &cache ? 2000 : 900); /* @value */
    memset(entry->key, 'k', 40);
    if (list == &recent) {
        keep_recent(entry);
        AFTERWARDS();
        return;
    }
    entry->next = *list;
    *list = entry; /* @stored */
}

OPAQUE static void read_recent(void)
{
    for (Entry *entry = recent; entry; entry = entry->next) {
        *(volatile char *)entry->value = 1;
        REQUIRE(*(volatile char *)entry->value);
    }
}

OPAQUE static void serve(long count)
{
    for (long i = 0; i < count; i++)
        remember(i % 4 ? &cache : &recent); /* @serve */
    AFTERWARDS();
}

OPAQUE static void warm_up(void)
{
    remember(&cache);                   /* @warm_up */
    settings = defaults = malloc(7000); /* @settings */
}

OPAQUE static void forget(void)
{
    static void *volatile draft;

    for (int i = 0; i < 50; i++) {
        draft = malloc(5000); /* @draft */
        USE(draft);
        draft = NULL; /* @overwritten */
    }
}

OPAQUE static void lose_cycle(void)
{
    Partner *first = calloc(1, sizeof *first);   /* @first */
    Partner *second = calloc(1, sizeof *second); /* @second */

    first->other = second;
    second->other = first;
    USE(first);
}

int main(int count, char **arguments)
{
    long entries = count > 1 ? strtol(arguments[1], NULL, 10) : 200;
    int is_other = count > 2;

    warm_up();
    serve(entries);
    LEAKWALK_MARK("warm");
    void *spike = malloc(is_other ? 1000 : 3000000); /* @spike */
    USE(spike);
    serve(entries);
    free(spike);
    if (!is_other)
        forget();
    lose_cycle();
    for (int i = 0; i < 3; i++)
        REQUIRE(open("/dev/null", O_RDONLY) >= 0); /* @open */
    LEAKWALK_MARK("busy");
    serve(entries);
    read_recent();
    alias = is_other ? recent : NULL;
    for (int i = 0; is_other && i < 20; i++) {
        void *volatile other = malloc(700); /* @other */

        (void)other;
    }
    wipe_stack();
    return 0;
}
