/* Linked into a copy of a package in which each function and each release calls probe_passes.
 * It counts those calls in the file PROBE_COUNTS, and has the release PROBE_SKIP left out. So one
 * build gives the coverage, and tells which deletions are worth a build of their own. */

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t *counts;
static long skipped = -1;

/* The priority puts it before the package's own constructors. */
__attribute__((constructor(101))) static void start(void)
{
    const char *path = getenv("PROBE_COUNTS");
    const char *skip = getenv("PROBE_SKIP");
    struct stat status;

    if (skip)
        skipped = strtol(skip, NULL, 10);
    if (!path)
        return;

    int file = open(path, O_RDWR);
    if (file < 0 || fstat(file, &status) != 0)
        abort();
    counts = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counts == MAP_FAILED)
        abort();
    close(file);
}

int probe_passes(int probe)
{
    if (counts)
        counts[probe]++;
    return probe != skipped;
}
