/* Frees and resizes blocks whose pages it has altered, and then uses that memory again. */
#include "testing.h"

#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_ACCESS, READ_ONLY, MAPPED_OVER, FILE_OVER, NOT_FORKED, UNMAPPED, WAYS };

static size_t page;

static void alter(char *start, int way)
{
    int file = open("/bin/sh", O_RDONLY);

    if (way == NO_ACCESS || way == READ_ONLY)
        REQUIRE(mprotect(start, page, way == READ_ONLY ? PROT_READ : PROT_NONE) == 0);
    else if (way == MAPPED_OVER)
        REQUIRE(mmap(start, page, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANON, -1, 0) == start);
    else if (way == FILE_OVER)
        REQUIRE(mmap(start, page, PROT_READ, MAP_FIXED | MAP_SHARED, file, 0) == start);
    else if (way == NOT_FORKED)
        REQUIRE(madvise(start, page, MADV_DONTFORK) == 0);
    else
        REQUIRE(munmap(start, page) == 0);
    close(file);
}

static void use_again(size_t size, int in_child)
{
    char *block = valloc(size);
    int status;

    REQUIRE(block);
    if (in_child && !fork()) {
        memset(block, 1, size);
        execl("/bin/true", "true", NULL);
    }
    REQUIRE(!in_child || (wait(&status) > 0 && status == 0));
    memset(block, 1, size);
    free(block);
}

static void resize(size_t size, size_t new_size, size_t guard)
{
    char *block = memset(valloc(size), 7, size);

    alter(block + guard, READ_ONLY);
    block = realloc(block, new_size);
    REQUIRE(block[guard < new_size ? guard : 0] == 7);
    use_again(size, 0);
    free(block);
    use_again(size, 0);
}

/* The only pointer to it is in a lost block, on a page that has been put right. */
OPAQUE static void lose_through_repaired_page(void)
{
    char *block = valloc(50 * page);

    alter(block + page, MAPPED_OVER);
    free(block);
    char *again = valloc(50 * page);
    REQUIRE(again == block);
    *(void **)(again + page) = malloc(1234);
    USE(again);
}

int main(void)
{
    page = getpagesize();
    const size_t sizes[] = {2 * page, 40 * page, 3000 * page};

    for (int i = 0; i < 3; i++) {
        for (int way = 0; way < WAYS; way++) {
            char *block = valloc(sizes[i]);

            alter(block + page, way);
            free(block);
            use_again(sizes[i], way == NOT_FORKED);
        }
        resize(sizes[i], 3 * sizes[i], page);
        resize(sizes[i], sizes[i] - 9, sizes[i] - page);
        resize(sizes[i], sizes[i] / 2 - 9, sizes[i] - page);
    }
    lose_through_repaired_page();
    use_again(1, 0);
    return 0;
}
