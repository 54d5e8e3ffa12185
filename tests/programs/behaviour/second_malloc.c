/* A plugin that loses 4321 bytes if VARIANT is 1, or has a private malloc if it is 2. Otherwise the
 * program that loads it, by dlmopen if it is given an argument. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdint.h>

#if VARIANT == 2
__attribute__((visibility("hidden"))) OPAQUE void *malloc(size_t size)
{
    static char memory[10000];

    return size < sizeof memory ? memory : NULL;
}

__attribute__((visibility("hidden"))) OPAQUE void free(void *block)
{
    USE(block);
}

void entry(void)
{
    free(malloc(4321));
}
#elif VARIANT == 1
void entry(void)
{
    volatile size_t too_much = SIZE_MAX;

    ALLOCATE(4321); /* @lost */
    char *text = realloc(calloc(2, 2), 5000);
    REQUIRE(malloc_usable_size(text) >= 5000);
    free(text);
    errno = 0;
    REQUIRE(!malloc(too_much) && errno == ENOMEM);
}
#else
int main(int count, char **arguments)
{
    void *plugin = count > 1 ? dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW)
                             : dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);

    (void)arguments;
    REQUIRE(plugin);
    ((void (*)(void))dlsym(plugin, "entry"))();
    free(reallocarray(malloc(10), 10, 10));
    return 0;
}
#endif
