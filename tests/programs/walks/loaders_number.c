/* The loader has a number that happens to be an address inside a lost block, as its count of cycles
 * can be. Opening a library gives it true pointers inside blocks of its own. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>

OPAQUE static void lose(struct r_debug *loaders)
{
    char *block = malloc(5000);

    loaders->r_ldbase = (uintptr_t)(block + 1234);
}

int main(void)
{
    struct r_debug *loaders = dlsym(RTLD_DEFAULT, "_r_debug");

    REQUIRE(loaders && dlopen("libm.so.6", RTLD_NOW));
    lose(loaders);
    wipe_stack();
    raise(SIGTERM); /* At an exit, the loader would free its blocks. */
}
