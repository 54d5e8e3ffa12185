/* The wrapper of mlockall. The library's memory must not use up the program's limit on what it may
 * lock. */
#include "native/library/base/own_memory.h"
#include "native/library/counting/objects.h"
#include "native/library/hooks/entry.h"
#include "native/library/hooks/next.h"
#include "native/shared/system_calls.h"

#include <fcntl.h>
#include <link.h>
#include <sys/resource.h>

enum { ON_FAULT = 4, ON_FAULT_FOR_RANGE = 1 };

typedef void (*RangeVisitor)(Addr start, Addr end, void *data);

static Span64 own_object(void)
{
    const ElfW(Ehdr) *header = (const void *)own_code_start;
    const ElfW(Phdr) *segments = (const void *)(own_code_start + header->e_phoff);
    Addr size = 0;

    for (unsigned i = 0; i < header->e_phnum; i++)
        size = MAX(size, segments[i].p_vaddr + segments[i].p_memsz);
    return (Span64){(Addr)header, (Addr)header + ROUND_UP(size, getpagesize())};
}

static Span64 own_span(unsigned number)
{
    return number < MOST_OWN_SPANS ? counters->own_spans[number] : own_object();
}

static void lock_all_but_ours(Addr start, Addr end, void *flags)
{
    while (start < end) {
        Span64 next_own = {end, end};

        for (unsigned i = 0; i <= MOST_OWN_SPANS; i++) {
            if (own_span(i).end > start && own_span(i).start < next_own.start)
                next_own = own_span(i);
        }
        if (next_own.start > start)
            SYSTEM_CALL(mlock2, start, (Addr)next_own.start - start,
                        *(int *)flags & ON_FAULT ? ON_FAULT_FOR_RANGE : 0);
        start = next_own.end;
    }
}

/* Calls the visitor with the range that starts each line of the kernel's list. */
static bool each_mapping(RangeVisitor visit, void *data)
{
    long file = SYSTEM_CALL(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    Addr edges[2] = {0};
    unsigned field = 0;
    char bytes[256];

    for (long count; (count = SYSTEM_CALL(read, file, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + count; at++) {
            if (*at == '\n') {
                visit(edges[0], edges[1], data);
                edges[0] = edges[1] = field = 0;
            } else if (*at == '-' || *at == ' ') {
                field++;
            } else if (field < 2) {
                edges[field] = edges[field] << 4 | (*at <= '9' ? *at - '0' : *at - 'a' + 10);
            }
        }
    }
    SYSTEM_CALL(close, file);
    return file >= 0;
}

static void add_size(Addr start, Addr end, void *sum)
{
    *(ULong *)sum += end - start;
}

/* The kernel refuses at once if all that is mapped is over the limit. */
static bool would_fit_alone(void)
{
    struct rlimit64 limit;
    ULong bytes = 0;

    if (!each_mapping(add_size, &bytes) || SYSTEM_CALL(prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit))
        return false;
    for (unsigned i = 0; i <= MOST_OWN_SPANS; i++)
        bytes -= own_span(i).end - own_span(i).start;
    return bytes <= limit.rlim_cur;
}

static long lock_all(WordFunction original, int flags)
{
    int error = errno;
    int result = (int)original(flags, 0, 0, 0, 0, 0);

    if (session_state() == SESSION_NONE)
        return result;
    if (result != 0 && errno == ENOMEM && would_fit_alone()) {
        result = flags & MCL_FUTURE ? (int)original(flags & ~MCL_CURRENT, 0, 0, 0, 0, 0) : 0;
        each_mapping(lock_all_but_ours, &flags);
        errno = error;
    }
    if (result == 0) {
        own_memory_is_unlocked = true;
        for (unsigned i = 0; i <= MOST_OWN_SPANS; i++)
            SYSTEM_CALL(munlock, (Addr)own_span(i).start,
                        (Addr)(own_span(i).end - own_span(i).start));
    }
    return result;
}

WRAP(mlockall, ((void)b, (void)c, (void)d, (void)e, (void)f, lock_all(original, (int)a)))
