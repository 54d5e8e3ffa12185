/* Built with -DPLUGIN, it piles up blocks and frees them all. Otherwise it runs that plug-in and
 * unloads it at once, and loses one block whose address a constructor has left all over the stack.
 */
#include "testing.h"

#include <dlfcn.h>
#include <stdlib.h>

#ifdef PLUGIN
enum { ENTRIES = 20000 };

void *entries[ENTRIES];

void work(void);
void work(void)
{
    for (int i = 0; i < ENTRIES; i++)
        entries[i] = malloc(500); /* @pile */
    USE(entries);
    for (int i = 0; i < ENTRIES; i++)
        free(entries[i]);
}
#else
static void *volatile early;

__attribute__((constructor)) static void start(void)
{
    void *volatile copies[64];

    early = malloc(77); /* @early */
    for (int i = 0; i < 64; i++)
        copies[i] = early;
    USE(copies[0]);
}

int main(int count, char **arguments)
{
    void *plugin = dlopen(arguments[count - 1], RTLD_NOW);

    ((void (*)(void))dlsym(plugin, "work"))();
    early = NULL;
    return dlclose(plugin);
}
#endif
