#include "native/inspect/doubts.h"

#include "core/base/text.h"
#include "core/graph/builder.h"
#include "native/observer/heaps/glibc.h"
#include "native/observer/process/proc.h"
#include "native/observer/process/registers.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/memory.h"

/* The most that jemalloc moves to or from a thread's cache at once. */
enum { BLOCKS_IN_TRANSIT = 200 };

/* The heads of what is lost, in the sorts that have at most so many of those. */
static Array *doubtful_blocks(const Graph *graph, ULong most)
{
    unsigned *counts = NEW_IN(graph->arena, unsigned, graph->origins.count);
    Array *blocks = NEW_ARRAY_IN(graph->arena, NodeId);

    for (NodeId block = 0; block < graph->block_count; block++)
        counts[graph->blocks[block].origin] += graph->kind[block] == LEAK_DEFINITE;
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (most == ~0ULL ? graph->kind[block] >= LEAK_DEFINITE
                          : graph->kind[block] == LEAK_DEFINITE &&
                                counts[graph->blocks[block].origin] <= most)
            array_add(blocks, &block);
    }
    arena_free(graph->arena, counts);
    return blocks;
}

/* Gives whether any block was in doubt. */
static bool doubt(Graph *graph, const char *holder, ULong most)
{
    Array *blocks = doubtful_blocks(graph, most);
    bool has_any = array_size(blocks);

    if (has_any)
        graph_add_doubt(graph,
                        &(Root){ROOT_REGISTERS, .context = context_labelled(
                                                    CONTEXT_ROOT, text_intern(holder), NULL)},
                        blocks);
    array_delete(blocks);
    return has_any;
}

/* The kernel may have stepped back to the instruction, to make the call again. */
static bool is_in_system_call(const char *target, Addr pc)
{
    static const struct {
        const char *target, *bytes;
        size_t count;
    } calls[] = {{"amd64", "\x0f\x05", 2},
                 {"x86", "\xcd\x80", 2},
                 {"arm", "\x00\xdf", 2},
                 {"arm", "\x00\x00\x00\xef", 4},
                 {"arm64", "\x01\x00\x00\xd4", 4}};

    for (unsigned i = 0; i < COUNT_OF(calls); i++) {
        size_t count = calls[i].count;
        char code[8];

        if (strcmp(calls[i].target, target) == 0 && proc_read(pc - count, code, 2 * count) &&
            (memcmp(code, calls[i].bytes, count) == 0 ||
             memcmp(code + count, calls[i].bytes, count) == 0))
            return true;
    }
    return false;
}

/* An x86 thread's registers can be as amd64 has them, so there any may have the call's number. */
static bool is_in_futex(const Subject *subject, const SubjectThread *thread)
{
    static const struct {
        const char *target;
        unsigned number, first, last;
    } calls[] = {
        {"amd64", 202, 15, 15}, {"x86", 240, 11, 30}, {"arm", 240, 7, 7}, {"arm64", 98, 8, 8}};
    size_t word = subject->word_bytes;

    for (unsigned i = 0; i < COUNT_OF(calls); i++) {
        for (size_t at = calls[i].first; at <= calls[i].last; at++) {
            if (strcmp(calls[i].target, subject->target) == 0 &&
                word_from(thread->registers + at * word, word) == calls[i].number)
                return true;
        }
    }
    return false;
}

/* It waits for one or has just released one, whose address is then in a register. */
static bool is_at_allocators_lock(const Subject *subject, const Heaps *heaps,
                                  const SubjectThread *thread)
{
    size_t word = subject->word_bytes;

    for (size_t at = 0; at < sizeof thread->registers; at += word) {
        Addr value = word_from(thread->registers + at, word);
        const HeapSpan *span = heaps_span_at(heaps, value);

        if (span && (span->kind != SPAN_OF_BLOCKS || glibc_may_be_thread_arena(value, word)))
            return is_in_futex(subject, thread);
    }
    return false;
}

/* The allocator may be in the program itself, which has no soname. */
static bool may_be_allocating(const Subject *subject, const Heaps *heaps,
                              const SubjectThread *thread)
{
    const CodeObject *object = object_around(thread->pc);
    bool is_in_library = false;

    if (!object || is_in_system_call(subject->target, thread->pc))
        return is_at_allocators_lock(subject, heaps, thread);
    for (unsigned id = 0; id < all_objects.count; id++)
        is_in_library |=
            is_allocators_file(object_by_id(id)->path) &&
            (!(heaps->allocators & FOUND_JEMALLOC) || strstr(object_by_id(id)->path, "jemalloc"));
    return is_allocators_file(object->path) || (!is_in_library && !object->soname);
}

static bool is_objects_file(const char *path)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        if (strcmp(object_by_id(id)->path, path) == 0)
            return true;
    }
    return false;
}

/* A core shows a mapping that MADV_DONTDUMP or coredump_filter left out just as it shows one that
 * was never written. An object's data and the zeros that follow it are taken to be the second. */
static ULong bytes_left_out(void)
{
    ULong bytes = 0;

    for (size_t i = 0; i < array_size(surveyed_regions); i++) {
        const Region *region = array_at(surveyed_regions, i);
        const Region *before = i && region[-1].end == region->start ? region - 1 : region;
        bool is_objects = region_has_file(region)
                              ? is_objects_file(region->path)
                              : before->is_writable && is_objects_file(before->path);

        if (region->is_writable && region_is_plain(region) && !is_objects)
            bytes += region->absent_bytes;
    }
    return bytes;
}

static void doubt_what_is_left_out(const Subject *subject, Graph *graph, Array *caveats)
{
    ULong bytes = bytes_left_out();
    ULong most = bytes / subject->word_bytes;

    if (!most || !doubt(graph, "memory that the core leaves out", most))
        return;

    const char *sentence =
        text_format("The core leaves out %s of writable memory, which may have had pointers. So up "
                    "to %s blocks of a type are only called possibly lost.",
                    text_rounded(bytes), text_number((Long)most));

    array_add(caveats, &sentence);
}

void doubts_apply(const Subject *subject, const Heaps *heaps, Graph *graph, Array *caveats)
{
    const char *sentence = NULL;
    unsigned unsure = 0;
    ULong most = 0;

    for (size_t i = 0; i < array_size(subject->threads); i++) {
        const SubjectThread *thread = array_at(subject->threads, i);
        unsigned in_hand = !thread->has_registers                      ? KEPT_REGISTERS
                           : may_be_allocating(subject, heaps, thread) ? BLOCKS_IN_TRANSIT
                                                                       : 0;

        unsure += in_hand > 0;
        most += in_hand;
    }
    if (subject->missing_bytes) {
        doubt(graph, "the missing part of the core", ~0ULL);
        sentence =
            text_format("The core is cut short: %s of %s are missing. So some blocks are left "
                        "out, some freed ones may count as live, and none is called lost.",
                        text_rounded(subject->missing_bytes),
                        text_rounded(subject->missing_bytes + subject->most_bytes));
    } else if (subject->has_moved) {
        doubt(graph, "a pointer that moved as the heap was read", ~0ULL);
        sentence =
            text_intern("A thread could not be stopped without harm, and ran as the heap was "
                        "read. So the amounts are not exact, and no block is called lost.");
    } else if (heaps->doubt) {
        doubt(graph, "the allocator", ~0ULL);
        sentence =
            text_format("The heap is corrupt, or a thread was changing it: %s. So no block is "
                        "called lost.",
                        heaps->doubt);
    } else if (unsure && doubt(graph, "a thread that was asleep or allocating", most)) {
        sentence = text_format("%u thread%s could not be stopped without harm, or may have been "
                               "inside malloc. So up to %llu blocks of a type are only called "
                               "possibly lost.",
                               unsure, plural(unsure), most);
    }
    if (sentence)
        array_add(caveats, &sentence);
    doubt_what_is_left_out(subject, graph, caveats);
}
