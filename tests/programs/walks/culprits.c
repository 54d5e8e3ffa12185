/* Shapes in which it is easy to blame the wrong line or the wrong holder. */
#include "testing.h"

#include <dlfcn.h>
#include <stdint.h>

typedef struct Event {
    struct Event *next;
    void *text;
} Event;

Event *history, *mixed;
void *deep, *ignored;
__attribute__((section("settings"))) void *in_own_section;
uintptr_t tagged, with_top_byte;

OPAQUE static void *xmalloc(size_t size)
{
    void *block = calloc(1, size); /* @wrapper */

    AFTERWARDS();
    return block;
}

/* One line holds 100 x (16 + 200) bytes in a list, and loses 10 x 300. */
OPAQUE static void keep_and_lose(void)
{
    for (int i = 0; i < 100; i++) {
        Event *event = xmalloc(16);

        *event = (Event){history, xmalloc(200)};
        history = event;
        if (i % 10 == 0)
            USE(xmalloc(300));
    }
}

OPAQUE static void *other_wrapper(size_t size)
{
    void *block = malloc(size);

    AFTERWARDS();
    return block;
}

/* The small line has more stacks, and the large one more bytes. */
OPAQUE static void *a_small(void)
{
    void *block = other_wrapper(8);

    AFTERWARDS();
    return block;
}

OPAQUE static void *z_large(void)
{
    void *block = other_wrapper(5000); /* @large */

    AFTERWARDS();
    return block;
}

OPAQUE static void push(void *text)
{
    Event *event = malloc(sizeof *event);

    *event = (Event){mixed, text};
    mixed = event;
}

OPAQUE static void mix(void)
{
    push(a_small());
    push(a_small());
    push(z_large());
    AFTERWARDS();
}

OPAQUE static void descend(int levels)
{
    if (levels)
        descend(levels - 1);
    else
        deep = malloc(3001);
    AFTERWARDS();
}

OPAQUE static void far_caller(void)
{
    descend(1);
    AFTERWARDS();
}

OPAQUE static void unimportant(void)
{
    ALLOCATE(3002);
    ignored = malloc(3003);
}

OPAQUE static void hide(void)
{
    in_own_section = malloc(3004);
    tagged = (uintptr_t)malloc(3005) | (sizeof tagged == 8 ? ~(UINTPTR_MAX >> 14) : 1U << 31);
    with_top_byte = (uintptr_t)malloc(3006) | ~(UINTPTR_MAX >> 8);
}

/* Two lines make one cycle. */
OPAQUE static void lose_cycle(void)
{
    void **first = malloc(3007);
    void **second = malloc(3008);

    *first = second;
    *second = first;
    USE(first);
}

/* The plugin keeps a block in a thread-local variable. */
OPAQUE static void use_plugin(const char *path)
{
    void (*keep)(size_t) = (void (*)(size_t))dlsym(dlopen(path, RTLD_NOW), "keep");

    keep(3009);
    AFTERWARDS();
}

int main(int count, char **arguments)
{
    keep_and_lose();
    mix();
    far_caller();
    unimportant();
    hide();
    lose_cycle();
    if (count > 1)
        use_plugin(arguments[1]);
    wipe_stack();
    return 0;
}
