#include "native/inspect/stacks.h"

#include "core/base/text.h"
#include "core/model/inspection.h"
#include "native/observer/walking/roots.h"

/* How far below the fields that describe its stack a thread's control block can start. */
enum { CONTROL_REACH = 2048, RED_ZONE = 128 };

typedef struct {
    Addr start, end;
    Addr control; /* Where glibc's control block is, or 0 for the first stack. */
} Stack;

typedef struct {
    Heaps *heaps;
    Array *stacks;
} Search;

/* The control block points at its own first table of thread-specific data, which ends there. */
static bool has_table_pointer(Process *process, Addr fields)
{
    size_t word = process->word_bytes;

    for (Addr at = fields - word; at > fields - CONTROL_REACH; at -= word) {
        if (process_word(process, at) == at - 64 * word)
            return true;
    }
    return false;
}

/* glibc keeps a thread's control block at the top of its stack, with the start and the size of
 * that. The kernel's list of mappings does not always show where one ends. */
static void look_for_control_block(Addr address, Addr word, void *data)
{
    enum { LARGEST_STACK = 1 << 30, SMALLEST_STACK = 2 * SMALLEST_PAGE };
    const Search *search = data;
    Process *process = search->heaps->process;

    if (word % SMALLEST_PAGE || word > address || address - word > LARGEST_STACK ||
        address - word < SMALLEST_STACK)
        return;

    Addr end = word + process_word(process, address + process->word_bytes);
    const Stack *before = array_last(search->stacks);

    if (end > address && (!before || before->end <= word) &&
        heaps_unclaimed_end(search->heaps, address) >= end && has_table_pointer(process, address))
        array_add(search->stacks, &(Stack){word, end, address - CONTROL_REACH});
}

/* Gives how many threads are on it. */
static size_t name_live_part(const Subject *subject, const Stack *stack)
{
    const SubjectThread *lowest = NULL;
    size_t count = 0;

    for (size_t i = 0; i < array_size(subject->threads); i++) {
        const SubjectThread *thread = array_at(subject->threads, i);

        if (thread->sp >= stack->start && thread->sp < stack->end) {
            lowest = lowest && lowest->sp < thread->sp ? lowest : thread;
            count++;
        }
    }
    if (!lowest)
        return 0;

    Addr live = lowest->sp - MIN(lowest->sp - stack->start,
                                 strcmp(subject->target, "amd64") == 0 ? RED_ZONE : 0);
    Root root = {ROOT_STACK, lowest->id, .address = stack->end};

    if (stack->control)
        root.context = context_labelled(
            CONTEXT_ROOT, text_format("thread %d's stack or thread-local storage", lowest->id),
            NULL);
    roots_leave_out(stack->start, live);
    roots_name(live, stack->end, root);
    return count;
}

/* glibc keeps the stacks of threads that have ended, with what the loader allocated for them. But a
 * stack with no thread on it may be that of one which is running a coroutine or a handler. */
Array *stacks_find(const Subject *subject, Heaps *heaps)
{
    Search search = {heaps, NEW_ARRAY(Stack)};
    Array *ranges = NEW_ARRAY(AddressRange);
    Array *vacant = NEW_ARRAY(Stack);
    size_t placed = 0;

    heaps_each_word(heaps, look_for_control_block, &search);
    for (size_t i = 0; i < array_size(heaps->regions); i++) {
        const Region *region = array_at(heaps->regions, i);

        if (strcmp(region->path, "[stack]") == 0 ||
            (subject->in_first_stack - region->start < region->end - region->start))
            array_add(search.stacks, &(Stack){region->start, region->end, 0});
    }
    for (size_t i = 0; i < array_size(search.stacks); i++) {
        const Stack *stack = array_at(search.stacks, i);
        size_t count = name_live_part(subject, stack);

        placed += count;
        if (!count && stack->control)
            array_add(vacant, stack);
        array_add(ranges, &(AddressRange){stack->start, stack->end - 1});
    }
    for (size_t i = 0; placed && placed == array_size(subject->threads) && i < array_size(vacant);
         i++)
        roots_leave_out(ARRAY_AT(Stack, vacant, i)->start, ARRAY_AT(Stack, vacant, i)->control);
    array_delete(vacant);
    array_delete(search.stacks);
    return ranges;
}
