/* Has 64 MB each of several kinds of memory, nearly all untouched, with the only pointer to a
 * block in the middle of each. Each line of input makes it tell how much its files take.
 *
 *   1001  private     1002  shared     1003  a shared file     1004  a private copy of a file
 *   1005  a large block     1006  shared, and written by a child alone
 *   1007  a shared file, through write()     1008  a file that is shorter than its mapping */
#define _GNU_SOURCE
#include "testing.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 64 << 20, PAGE = 4096, MIDDLE = SIZE / 2 / sizeof(void *) };

static int files[4], file_count;
void **large;

static int new_file(off_t size)
{
    int file = files[file_count++] = open(".", O_TMPFILE | O_RDWR, 0600);

    REQUIRE(ftruncate(file, size) == 0);
    return file;
}

static void **map(int flags, int file)
{
    void **start = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
                        flags | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);

    REQUIRE(start != MAP_FAILED);
    return start;
}

OPAQUE static void hold_through_others(void)
{
    void **shared = map(MAP_SHARED, -1);
    void *block = malloc(1006);
    int file = new_file(SIZE);

    if (fork() == 0) {
        shared[MIDDLE] = block;
        execl("/bin/true", "true", NULL);
        _exit(0);
    }
    wait(NULL);
    map(MAP_SHARED, file);
    block = malloc(1007);
    REQUIRE(pwrite(file, &block, sizeof block, SIZE / 2) > 0);
}

OPAQUE static void hold(void)
{
    map(MAP_PRIVATE, -1)[MIDDLE] = malloc(1001);
    map(MAP_SHARED, -1)[MIDDLE] = malloc(1002);
    map(MAP_SHARED, new_file(SIZE))[MIDDLE] = malloc(1003);
    map(MAP_PRIVATE, new_file(SIZE))[MIDDLE] = malloc(1004);
    large = malloc(SIZE);
    large[MIDDLE] = malloc(1005);
    map(MAP_SHARED, new_file(PAGE))[1] = malloc(1008);
}

static long bytes_in_files(void)
{
    struct stat status;
    long bytes = 0;

    for (int i = 0; i < file_count; i++) {
        REQUIRE(fstat(files[i], &status) == 0);
        bytes += 512 * (long)status.st_blocks;
    }
    return bytes;
}

int main(void)
{
    struct pollfd input = {.events = POLLIN};
    char line[10];

    hold_through_others();
    hold();
    wipe_stack();
    setlinebuf(stdout);
    puts("ready");
    for (;;) {
        while (poll(&input, 1, 1) == 0)
            ;
        if (!fgets(line, sizeof line, stdin))
            return 0;
        printf("%ld\n", bytes_in_files());
    }
}
