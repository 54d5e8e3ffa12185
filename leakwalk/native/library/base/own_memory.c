/* It is cut from mappings that grow with their sum, so that their list stays short. */
#include "native/library/base/own_memory.h"

#include <sys/mman.h>

#include "native/library/base/lock.h"
#include "native/shared/system_calls.h"

enum { LEAST_MAPPING = 1 << 18, SPARE_PIECES = 8 };

static struct {
    Lock lock;
    Span64 mappings[MOST_OWN_SPANS - OWN_SHARED_SPANS], *published;
    unsigned count;
    size_t total;
    Addr next, end;
    Span64 spare[SPARE_PIECES];
} own;

bool own_memory_is_unlocked;

void *pages_map(size_t bytes, int flags, int descriptor)
{
#ifdef SYS_mmap2
    long start = SYSTEM_CALL(mmap2, 0, bytes, PROT_READ | PROT_WRITE, flags, descriptor, 0);
#else
    long start = SYSTEM_CALL(mmap, 0, bytes, PROT_READ | PROT_WRITE, flags, descriptor, 0);
#endif

    if (own_memory_is_unlocked && !is_failure(start))
        SYSTEM_CALL(munlock, start, bytes);
    return is_failure(start) ? NULL : (void *)start;
}

static bool add_mapping(size_t least)
{
    size_t bytes = MAX(least, ROUND_UP(own.total / 8 + 1, LEAST_MAPPING));
    Addr start = own.count < COUNT_OF(own.mappings)
                     ? (Addr)pages_map(bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1)
                     : 0;

    if (!start)
        return false;
    own.mappings[own.count] = (Span64){start, start + bytes};
    if (own.published)
        own.published[own.count] = own.mappings[own.count];
    own.count++;
    own.total += bytes;
    own.next = start;
    own.end = start + bytes;
    return true;
}

static void *take(size_t bytes)
{
    for (Span64 *piece = own.spare; piece < own.spare + SPARE_PIECES; piece++) {
        if (piece->end - piece->start == bytes) {
            piece->end = piece->start;
            return (void *)(Addr)piece->start;
        }
    }
    if (own.end - own.next < bytes && !add_mapping(bytes))
        return NULL;
    own.next += bytes;
    return (void *)(own.next - bytes);
}

void *own_map(size_t bytes)
{
    ULong signals = lock_take_unsignalled(&own.lock);
    void *memory = take(ROUND_UP(bytes, getpagesize()));

    lock_release_unsignalled(&own.lock, signals);
    return memory;
}

/* Memory that is locked cannot be discarded. */
void own_discard(void *memory, size_t bytes)
{
    if (SYSTEM_CALL(madvise, (Addr)memory, bytes, MADV_DONTNEED) != 0)
        memset(memory, 0, bytes);
}

void own_unmap(void *memory, size_t bytes)
{
    static unsigned turn;

    bytes = ROUND_UP(bytes, getpagesize());
    own_discard(memory, bytes);

    ULong signals = lock_take_unsignalled(&own.lock);

    own.spare[turn++ % SPARE_PIECES] = (Span64){(Addr)memory, (Addr)memory + bytes};
    lock_release_unsignalled(&own.lock, signals);
}

void own_populate(void *memory, size_t bytes)
{
    enum { POPULATE_FOR_WRITING = 23 }; /* Linux has had it since 5.14. */

    SYSTEM_CALL(madvise, (Addr)memory, bytes, POPULATE_FOR_WRITING);
}

void own_memory_publish(Span64 *list)
{
    ULong signals = lock_take_unsignalled(&own.lock);

    own.published = list + OWN_SHARED_SPANS;
    memcpy(own.published, own.mappings, own.count * sizeof *own.mappings);
    lock_release_unsignalled(&own.lock, signals);
}

void own_memory_forked(void)
{
    if (own.lock) {
        own.next = own.end = 0;
        memset(own.spare, 0, sizeof own.spare);
    }
    own.lock = 0;
    own.published = NULL;
}
