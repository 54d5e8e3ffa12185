/* With no argument, it loses 2,121 bytes in six blocks, by paths that an optimiser changes: inlined
 * calls, chains of tail calls, a clone, a call through a pointer, recursion and a thread. Each
 * argument that names a new path loses another block from one of the same functions, and "none"
 * nothing. -DEDITED moves every line, and adds a function that loses nothing. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

#ifdef EDITED
#line 500
APART void unrelated(void)
{
    void *volatile block = malloc(1);

    free(block);
}
#endif

static void *volatile kept;

APART void lose(size_t size)
{
    kept = malloc(size); /* @lose */
    kept = NULL;         /* @overwrite */
}

static void inlined(void)
{
    lose(101);
    kept = NULL;
}

APART void second_jump(size_t size)
{
    lose(size + 1);
}

APART void another_call(size_t size)
{
    lose(size);
    kept = NULL;
}

APART void first_jump(size_t size, int takes_new_path)
{
    if (takes_new_path)
        another_call(1002);
    second_jump(size + 1);
}

APART static void cloned(size_t size, int unused)
{
    (void)unused;
    kept = memset(malloc(size), 0, size);
    kept = NULL;
}

APART void callback(void)
{
    lose(404);
}

APART void new_callback(void)
{
    lose(1003);
    kept = NULL;
}

APART void run(void (*volatile function)(void))
{
    function();
    kept = NULL;
}

APART void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        lose(505);
}

static void *in_thread(void *unused)
{
    lose(606);
    return unused;
}

APART void lose_a_copy(const char *text)
{
    kept = strdup(text); /* @copy */
    kept = NULL;
}

/* So that no stale pointer is left. */
APART static void clear_stack(void)
{
    volatile char bytes[4096];

    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 0;
}

int main(int count, char **arguments)
{
    const char *path = count > 1 ? arguments[1] : "";
    pthread_t thread;

#ifdef EDITED
    unrelated();
#endif
    if (strcmp(path, "copy") == 0)
        lose_a_copy(path);
    if (strcmp(path, "direct") == 0)
        lose(1001); /* @direct */
    if (strcmp(path, "pointer") == 0)
        run(new_callback);
    if (strcmp(path, "none") == 0) {
        free(kept = malloc(1));
        return 0;
    }
    inlined();
    first_jump(200, strcmp(path, "beside-jump") == 0);
    cloned(303, 0);
    run(callback);
    recurse(count + 2);
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    clear_stack();
    return 0;
}
