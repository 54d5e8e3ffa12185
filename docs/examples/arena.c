/* Cuts its blocks from one large mapping, and never calls malloc. */
#include <stddef.h>
#include <sys/mman.h>

enum { NAMES = 30000 };

static char *unused, *names[NAMES];

static void *arena_get(size_t size)
{
    unused += size;
    return unused - size;
}

static void add_name(int number)
{
    names[number] = arena_get(800);
    names[number][0] = 'n';
}

int main(void)
{
    unused = mmap(NULL, 32 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int number = 0; number < NAMES; number++)
        add_name(number);
}
