/* Copies each library in turn over one file, loads that, and has it allocate 5001, 5002... bytes.
 */
#include "testing.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

static void copy(const char *from, const char *to)
{
    static char bytes[1 << 18];
    int source = open(from, O_RDONLY);
    int destination = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0700);
    ssize_t size = read(source, bytes, sizeof bytes);

    REQUIRE(size > 0 && write(destination, bytes, size) == size);
    close(source);
    close(destination);
}

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        copy(paths[i], "plugin.so");
        void *library = dlopen("./plugin.so", RTLD_NOW);

        USE(((void *(*)(size_t))dlsym(library, "library_call"))(5000 + i));
        dlclose(library);
    }
    return 0;
}
