#include "native/observer/walking/residence.h"

#include <stdlib.h>

#include "core/options/options.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/amounts.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/walking/blocks.h"
#include "native/observer/walking/memory.h"
#include "native/observer/walking/picture.h"
#include "native/observer/walking/roots.h"
#include "record/heap/recording.h"
#include "record/scan/pinned.h"

/* statm starts with the pages that are mapped, those in RAM, and those of them that are files' or
 * shared. The rest keeps the readings under a thousandth of the time. */
Resident residence_read(ULong *rest)
{
    enum { BYTES_FOR_A_MILLISECOND = 1 << 20 };
    static Resident latest;
    char *at = (char *)proc_text("statm");
    ULong pages[3];
    ULong own[2] = {0, 0}; /* Private, and shared. */
    ULong mapped = 0;

    for (unsigned i = 0; i < COUNT_OF(pages); i++)
        pages[i] = strtoull(at, &at, 10) * process_page_bytes();
    if (!pages[1] || proc_is_gone())
        return latest;
    memory_forget_pages();
    for (unsigned i = 0; i < MOST_OWN_SPANS; i++) {
        Span64 span = counters_file.header->own_spans[i];

        if (span.start < span.end && span.end <= proc.reach &&
            span.end - span.start <= pages[0] - mapped) {
            own[i < OWN_SHARED_SPANS] += memory_resident_in(span.start, span.end);
            mapped += span.end - span.start;
        }
    }
    *rest = mapped / BYTES_FOR_A_MILLISECOND;
    latest.of_files = pages[2] - MIN(own[1], pages[2]);
    latest.bytes = pages[1] - pages[2] - MIN(own[0], pages[1] - pages[2]) + latest.of_files;
    return latest;
}

static size_t allocators_resident_in(Addr start, Addr end)
{
    return roots_is_allocators(start, end) ? memory_resident_in(start, end) : 0;
}

static Arena arena;

/* It needs no pause, since a block more or less changes little. */
static void find_pinned(void *usage)
{
    proc_read_directly(picture_may_pause_long);
    memory_survey();
    picture_complete(&arena);
    *(Array **)usage = pinned_usage(
        (AllocatorMemory){counters_file.header->allocator_is_glibc, allocators_resident_in},
        &observed_process);
}

Array *residence_find_pinned(void)
{
    Array *usage = NULL;

    if (options_want_walks() && !recording.run.is_attached && !amounts_hold_history) {
        amounts_hold_history = true;
        host_attempt(find_pinned, &usage);
        picture_drop();
        arena_clear(&arena);
    }
    return usage;
}
