/* The list is a static array, since every other container gets its memory from here. Neighbours are
 * joined, so it stays short. */
#include "native/host/own_memory.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef SYS_mmap2
#define SYS_MAP SYS_mmap2
#else
#define SYS_MAP SYS_mmap
#endif

enum { MOST_EDGES = 1 << 15 };

/* In order: a start, its end, the next start, and so on. */
static Addr edges[MOST_EDGES];
static unsigned edge_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static unsigned edges_up_to(Addr address)
{
    unsigned low = 0;

    for (unsigned high = edge_count; low < high;) {
        unsigned middle = (low + high) / 2;

        if (edges[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void set_range(Addr start, Addr end, bool is_own)
{
    unsigned before = edges_up_to(start - 1);
    unsigned after = edges_up_to(end);
    Addr added[2];
    unsigned count = 0;

    if (before % 2 != is_own)
        added[count++] = start;
    if (after % 2 != is_own)
        added[count++] = end;
    /* With no room it is all forgotten: a needless root is better than a false leak. */
    if (edge_count + count > MOST_EDGES) {
        edge_count = 0;
        return;
    }
    memmove(edges + before + count, edges + after, (edge_count - after) * sizeof *edges);
    memcpy(edges + before, added, count * sizeof *edges);
    edge_count += before + count - after;
}

void own_memory_set(Addr start, size_t bytes, bool is_own)
{
    Addr end = ROUND_UP(start + bytes, getpagesize());

    own_memory_lock();
    if (start && start < end)
        set_range(start, end, is_own);
    own_memory_unlock();
}

bool own_memory_holds(Addr address, Addr *end)
{
    unsigned passed = edges_up_to(address);

    *end = passed < edge_count ? edges[passed] : 0;
    return passed % 2;
}

void own_memory_lock(void)
{
    pthread_mutex_lock(&lock);
}

void own_memory_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* By system call, since mmap is one of the functions that we stand in for. */
void *own_map(size_t bytes)
{
    int error = errno;
    long start = syscall(SYS_MAP, NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);

    errno = error;
    if (start == -1)
        return NULL;
    own_memory_set(start, bytes, true);
    return (void *)start;
}

void own_unmap(void *memory, size_t bytes)
{
    own_memory_set((Addr)memory, bytes, false);
    syscall(SYS_munmap, memory, bytes);
}
