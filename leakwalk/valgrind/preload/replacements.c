/* What we add to Valgrind's replacements. The core applies none of these, since no object has their
 * soname: valgrind/allocator/redirection.c does, and prefers them to Valgrind's own. */
#include "valgrind/allocator/preload_requests.h"

#include "pub_tool_redir.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* The program may have no libc to bind these to until one of them is called. */
#pragma weak __errno_location
#pragma weak dprintf
#pragma weak fprintf

#define REPLACE(name) VG_REPLACE_FUNCTION_EZU(00000, leakwalk, name)

static PreloadCall ask_call(void)
{
    PreloadCall call;

    call.result = 0; /* Touched first, so that the stack has grown before the tool writes to it. */
    VALGRIND_DO_CLIENT_REQUEST_STMT(PRELOAD_ASKS_CALL, &call, 0, 0, 0, 0);
    return call;
}

static PreloadUsage ask_usage(void)
{
    PreloadUsage usage;

    usage.mapped = 0;
    VALGRIND_DO_CLIENT_REQUEST_STMT(PRELOAD_ASKS_USAGE, &usage, 0, 0, 0, 0);
    return usage;
}

UWord PRELOAD_FAIL(void)
{
    PreloadCall call = ask_call();
    int *(*errno_location)(void) = call.errno_location ?: __errno_location;

    if (call.error && errno_location)
        *errno_location() = call.error;
    return call.result;
}

/* Direct entry takes the place of these three bodies, so they only give their frames a name. */
void REPLACE(aligned_alloc)(void) /* Valgrind 3.17 has none. */
{
    __builtin_trap();
}

void REPLACE(reallocarray)(void)
{
    __builtin_trap();
}

void REPLACE(pvalloc)(void)
{
    __builtin_trap();
}

/* glibc's two structures differ in the type of their fields. No block counts as mapped apart. */
#define MALLINFO(name, Field)                                                                      \
    struct name {                                                                                  \
        Field arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks,         \
            keepcost;                                                                              \
    };                                                                                             \
    struct name REPLACE(name)(void)                                                                \
    {                                                                                              \
        PreloadUsage usage = ask_usage();                                                          \
        return (struct name){.arena = (Field)usage.mapped,                                         \
                             .ordblks = (Field)usage.free_spans,                                   \
                             .smblks = (Field)usage.free_slots,                                    \
                             .fsmblks = (Field)usage.free_slot_bytes,                              \
                             .uordblks = (Field)usage.used,                                        \
                             .fordblks = (Field)(usage.mapped - usage.used),                       \
                             .keepcost = (Field)usage.releasable};                                 \
    }

MALLINFO(mallinfo, int)
MALLINFO(mallinfo2, size_t)

void REPLACE(malloc_stats)(void)
{
    static const char *const headings[] = {"Arena 0:", "Total (incl. mmap):"};
    int (*print)(int, const char *, ...) = ask_call().dprintf ?: dprintf;
    PreloadUsage usage = ask_usage();

    for (int i = 0; i < 2; i++)
        print(STDERR_FILENO, "%s\nsystem bytes     = %10lu\nin use bytes     = %10lu\n",
              headings[i], usage.mapped, usage.used);
    print(STDERR_FILENO, "max mmap regions = %10d\nmax mmap bytes   = %10d\n", 0, 0);
}

/* Only the totals, which follow the list of heaps in glibc's format. */
int REPLACE(malloc_info)(int options, FILE *stream)
{
    int (*print)(FILE *, const char *, ...) = (void *)ask_call().fprintf ?: (void *)fprintf;
    PreloadUsage usage = ask_usage();

    if (options)
        return EINVAL;
    print(stream,
          "<malloc version=\"1\">\n"
          "<total type=\"fast\" count=\"%lu\" size=\"%lu\"/>\n"
          "<total type=\"rest\" count=\"%lu\" size=\"%lu\"/>\n"
          "<total type=\"mmap\" count=\"0\" size=\"0\"/>\n"
          "<system type=\"current\" size=\"%lu\"/>\n"
          "<aspace type=\"total\" size=\"%lu\"/>\n"
          "<aspace type=\"mprotect\" size=\"%lu\"/>\n"
          "</malloc>\n",
          usage.free_slots, usage.free_slot_bytes, usage.free_spans,
          usage.mapped - usage.used - usage.free_slot_bytes, usage.mapped, usage.mapped,
          usage.mapped);
    return 0;
}
