#include "native/observer/serving/memory_answer.h"

#include "core/base/text.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/reading/journal_reader.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/memory.h"
#include "record/heap/heap.h"
#include "record/heap/mappings.h"
#include "record/heap/recording.h"
#include "record/questions/memory_split.h"

/* Whether a range holds `start`. Lowers `end` to where that changes. */
static bool starts_in(ULong first, ULong after, Addr start, Addr *end)
{
    if (start < after)
        *end = MIN(*end, start < first ? first : after);
    return first <= start && start < after;
}

static bool starts_in_mapped(const MappedRange *range, Addr start, Addr *end)
{
    return range && starts_in(range->first, range_last(range) + 1ULL, start, end);
}

static bool starts_in_library(Addr start, Addr *end)
{
    for (unsigned i = 0; i < MOST_OWN_SPANS; i++) {
        Span64 span = counters_file.header->own_spans[i];

        if (starts_in(span.start, span.end, start, end))
            return true;
    }
    return false;
}

/* Adds the first part of [start, region's end) that is of one kind, and gives its end. Memory of no
 * file that nothing else explains is the allocator's. */
static Addr add_part(MemorySplit *split, const Region *region, Addr start)
{
    const Mapping *mapping = mapping_from(start);
    MemoryAmount *amount = &split->heap;
    ContextId context = CONTEXT_START_UP;
    Addr end = region->end;

    if (starts_in_library(start, &end))
        return end;
    if (!region->is_readable && !region->is_writable && !region->is_executable) {
        amount = &split->reserved;
    } else if (region_has_file(region)) {
        amount = &split->files;
    } else if (starts_in_mapped(range_from(&thread_stacks, start), start, &end) ||
               (region->start <= first_stack.frames_end && first_stack.frames_end < region->end)) {
        amount = &split->stacks;
    } else if (starts_in_mapped(mapping ? &mapping->range : NULL, start, &end)) {
        amount = &split->own;
        context = mapping->context;
    } else if (text_starts_with(region->path, "[v") || (!*region->path && object_around(start))) {
        amount = &split->own; /* The kernel's, such as [vdso], or an object's zeroed variables. */
    }
    amount->mapped += end - start;
    if (amount != &split->reserved)
        amount->resident += memory_resident_in(start, end);
    if (amount == &split->own)
        usage_add(split->own_by_context, context, (Long)(end - start), 1);
    return end;
}

void answer_memory(Inquiry *inquiry)
{
    if (!inquiry_ends(inquiry))
        return;
    MemorySplit split = {.own_by_context = NEW_ARRAY(Share)};

    memory_survey();
    for (size_t i = 0; i < array_size(surveyed_regions); i++) {
        const Region *region = array_at(surveyed_regions, i);

        for (Addr start = region->start; start < region->end;)
            start = add_part(&split, region, start);
    }
    if (array_size(surveyed_regions))
        memory_split_print(
            inquiry->out, &split, heap_ledger.live.heap,
            recording.run.is_attached
                ? "The slack includes all that was allocated or mapped before the attach."
                : NULL);
    else
        inquiry_fail(inquiry, "the process's mappings cannot be read");
    array_delete(split.own_by_context);
}
