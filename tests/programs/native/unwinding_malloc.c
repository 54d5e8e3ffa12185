/* Linked into a program with --wrap=malloc, this unwinds at each of its calls, on a painted stack.
 * To standard error goes a line for each: the size, the bytes of stack that were used, whether the
 * stack is whole, and its return addresses in the program, innermost first. */
#include "testing.h"

#include <errno.h>

#include "native/library/unwind/unwind.h"

enum { PAINTED_BYTES = 4096, PAINT = 0xa5, CALLS_BETWEEN_FORGETTING = 32 };

extern const char __executable_start[], etext[];
void *real_malloc(size_t size) __asm__("__real_malloc");
void *unwinding_malloc(size_t size) __asm__("__wrap_malloc");

static Unwinder unwinder;

OPAQUE static unsigned unwind_and_measure(void)
{
    static StackWord words[UNWIND_MOST_WORDS];
    static LoadedObject object;
    unsigned unused = 0;

    unwind_mark(&unwinder.top);

    volatile unsigned char *painted = (unsigned char *)unwinder.top.sp - PAINTED_BYTES;

    for (unsigned i = 0; i < PAINTED_BYTES; i++)
        painted[i] = PAINT;
    unwind_mark(&unwinder.top);
    unwind_callers(&unwinder);
    unwind_words(&unwinder, NULL, words);
    loaded_object_at(unwinder.returns[0], &object);
    while (painted[unused] == PAINT)
        unused++;
    return PAINTED_BYTES - unused;
}

void *unwinding_malloc(size_t size)
{
    static unsigned calls;

    if (calls == 0) {
        setvbuf(stderr, NULL, _IOLBF, 0);
        unwind_init();
    }
    if (calls++ % CALLS_BETWEEN_FORGETTING == 0)
        unwind_forget_code();
    errno = EDOM;

    unsigned used = unwind_and_measure();

    REQUIRE(errno == EDOM);
    fprintf(stderr, "%zu %u %d", size, used, unwinder.is_whole);
    for (unsigned i = unwinder.count; i-- > 0;) {
        const char *address = (const char *)unwinder.returns[i];

        if (address > __executable_start && address < etext)
            fprintf(stderr, " %td", address - __executable_start);
    }
    fprintf(stderr, "\n");
    return real_malloc(size);
}
