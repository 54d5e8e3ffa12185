/* With FRAME, a plugin whose function has a frame of about that size, and the same code otherwise.
 * Without, opens, calls and closes each plugin that its arguments name, and prints where it was. */
#include "testing.h"

#include <dlfcn.h>

#ifdef FRAME
void entry(void)
{
    char room[FRAME];

    USE(room);
    ALLOCATE(FRAME);
}
#else
int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        void *plugin = dlopen(arguments[i], RTLD_NOW);
        void (*entry)(void) = (void (*)(void))dlsym(plugin, "entry");

        printf("%p\n", (void *)entry);
        entry();
        REQUIRE(dlclose(plugin) == 0);
    }
    return 0;
}
#endif
