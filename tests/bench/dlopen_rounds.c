/* dlopen_rounds LIBRARY ROUNDS: loads a library, has it allocate, and closes it, so many times.
 * With -DLIBRARY, this file is that library. */
#include <dlfcn.h>
#include <stdlib.h>

#ifdef LIBRARY
void *allocate(void)
{
    return malloc(1000);
}
#else
int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    for (long round = strtol(arguments[2], NULL, 10); round > 0; round--) {
        void *library = dlopen(arguments[1], RTLD_NOW);

        if (!library)
            return 1;
        free(((void *(*)(void))dlsym(library, "allocate"))());
        dlclose(library);
    }
    return 0;
}
#endif
