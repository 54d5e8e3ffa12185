/* Has 8 MiB of heap, and writes 56 MiB of mappings. With an argument, it reserves those first. */
#include "testing.h"

#include <string.h>
#include <sys/mman.h>

int main(int count, char **arguments)
{
    enum { BYTES = 56 << 20, USABLE = PROT_READ | PROT_WRITE, FLAGS = MAP_PRIVATE | MAP_ANONYMOUS };
    void *pages = mmap(NULL, BYTES, count > 1 ? PROT_NONE : USABLE, FLAGS, -1, 0); /* @map */

    USE(arguments);
    REQUIRE(mprotect(pages, BYTES, USABLE) == 0);
    USE(memset(pages, 1, BYTES));
    ALLOCATE(8 << 20);
    return 0;
}
