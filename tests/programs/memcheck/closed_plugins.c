/* With NAME, a plugin that loses a block. Without, opens, calls and closes each plugin that its
 * arguments name, all from one line, and prints where each was. */
#include "testing.h"

#include <dlfcn.h>

#ifdef NAME
OPAQUE static void *NAME(int size)
{
    void *block = malloc(size);

    AFTERWARDS();
    return block;
}

void *entry(int size)
{
    void *block = NAME(size);

    AFTERWARDS();
    return block;
}

void *tail_entry(int size)
{
    return malloc(size);
}
#else
OPAQUE static void call(void *plugin, const char *name, int size)
{
    void *(*function)(int) = (void *(*)(int))dlsym(plugin, name);

    printf("%p\n", (void *)function);
    USE(function(size));
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);

        REQUIRE(plugin);
        call(plugin, "entry", 100 * i + 1);
        call(plugin, "tail_entry", 1000 * i + 1);
        REQUIRE(dlclose(plugin) == 0);
    }
    return 0;
}
#endif
