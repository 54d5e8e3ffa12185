/* Loads each library in turn, has it allocate 5001, 5002... bytes, and closes it. */
#include "testing.h"

#include <dlfcn.h>

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);
        void *(*call)(size_t) = (void *(*)(size_t))dlsym(library, "library_call");

        printf("%p\n", (void *)call);
        USE(call(5000 + i));
        dlclose(library);
    }
    return 0;
}
