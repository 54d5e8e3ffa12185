/* The loader has a number that happens to be an address inside a lost block, as its count of cycles
 * can be. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <link.h>

OPAQUE static void lose(struct r_debug *loaders)
{
    loaders->r_ldbase = (ElfW(Addr))malloc(5000) + 1234;
}

int main(void)
{
    struct r_debug *loaders = dlsym(RTLD_DEFAULT, "_r_debug");

    REQUIRE(loaders);
    lose(loaders);
    wipe_stack();
    return 0;
}
