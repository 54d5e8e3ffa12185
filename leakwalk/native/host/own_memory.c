/* Each list is a static array, since every other container gets its memory from here. Neighbours
 * are joined, so it stays short. */
#include "native/host/own_memory.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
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

typedef struct {
    unsigned count;
    Addr edges[MOST_EDGES]; /* In order: a start, its end, the next start, and so on. */
} Ranges;

static Ranges by_owner[OF_PROGRAM];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ULong holders_signals;

static unsigned edges_up_to(const Ranges *ranges, Addr address)
{
    unsigned low = 0;

    for (unsigned high = ranges->count; low < high;) {
        unsigned middle = (low + high) / 2;

        if (ranges->edges[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void set_range(Ranges *ranges, Addr start, Addr end, bool is_own)
{
    unsigned before = edges_up_to(ranges, start - 1);
    unsigned after = edges_up_to(ranges, end);
    Addr *edges = ranges->edges;
    Addr added[2];
    unsigned count = 0;

    if (before % 2 != is_own)
        added[count++] = start;
    if (after % 2 != is_own)
        added[count++] = end;
    /* With no room it is all forgotten: a needless root is better than a false leak. */
    if (ranges->count + count > MOST_EDGES) {
        ranges->count = 0;
        return;
    }
    memmove(edges + before + count, edges + after, (ranges->count - after) * sizeof *edges);
    memcpy(edges + before, added, count * sizeof *edges);
    ranges->count += before + count - after;
}

void own_memory_set(Addr start, size_t bytes, MemoryOwner owner)
{
    Addr end = ROUND_UP(start + bytes, getpagesize());

    own_memory_lock();
    for (MemoryOwner each = 0; each < OF_PROGRAM && start && start < end; each++)
        set_range(&by_owner[each], start, end, each == owner);
    own_memory_unlock();
}

bool own_memory_holds(MemoryOwner owner, Addr address, Addr *end)
{
    const Ranges *ranges = &by_owner[owner];
    unsigned passed = edges_up_to(ranges, address);

    *end = passed < ranges->count ? ranges->edges[passed] : 0;
    return passed % 2;
}

ULong own_memory_resident(ULong *pages)
{
    static unsigned char states[4096];
    const Ranges *ranges = &by_owner[OF_RECORDER];
    size_t page_bytes = getpagesize();
    ULong resident = 0;

    own_memory_lock();
    for (const Addr *edge = ranges->edges; edge < ranges->edges + ranges->count; edge += 2) {
        for (Addr at = edge[0], count; at < edge[1]; at += count * page_bytes) {
            count = MIN((edge[1] - at) / page_bytes, sizeof states);
            *pages += count;
            if (mincore((void *)at, count * page_bytes, states) != 0)
                continue;
            for (size_t i = 0; i < count; i++)
                resident += states[i] & 1;
        }
    }
    own_memory_unlock();
    return resident * page_bytes;
}

/* Signals wait meanwhile, since a handler may call mmap, or have the files written. */
void own_memory_lock(void)
{
    ULong before;

    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(ULong){~0ULL}, &before, sizeof before);
    pthread_mutex_lock(&lock);
    holders_signals = before;
}

void own_memory_unlock(void)
{
    ULong before = holders_signals;

    pthread_mutex_unlock(&lock);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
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
    own_memory_set(start, bytes, OF_RECORDER);
    return (void *)start;
}

void own_populate(void *memory, size_t bytes)
{
    enum { POPULATE_FOR_WRITING = 23 }; /* Linux has had it since 5.14. */
    int error = errno;

    syscall(SYS_madvise, memory, bytes, POPULATE_FOR_WRITING);
    errno = error;
}

void own_unmap(void *memory, size_t bytes)
{
    own_memory_set((Addr)memory, bytes, OF_PROGRAM);
    syscall(SYS_munmap, memory, bytes);
}
