#include "valgrind/hooks/address_space.h"

#include "record/blocks/pages.h"
#include "record/heap/chunks.h"
#include "record/heap/heap.h"
#include "record/heap/mappings.h"
#include "record/resources/mapped.h"
#include "record/resources/unjoined.h"
#include "record/stacks/call_index.h"
#include "valgrind/allocator/own_operators.h"
#include "valgrind/code/loaded.h"
#include "valgrind/hooks/blind_spots.h"
#include "valgrind/hooks/residence.h"
#include "valgrind/options/options.h"
#include "valgrind/roots/thread_roots.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/track/tracker.h"
#include "valgrind/walks/leak_errors.h"
#include "valgrind/watch/pools.h"
#include "valgrind/watch/watcher.h"
#include "valgrind/watch/watchlist.h"

/* The system call in progress. Those that change mappings let no other thread run. */
static UInt present_call;

/* Valgrind grows the main stack only as far as the stack pointer, and kills a program that probes
 * below that. So all of its reservation is mapped at once, but for the page that must remain. */
void address_space_map_whole_stack(ThreadId thread)
{
    const NSegment *stack = VG_(am_find_nsegment)(VG_(get_SP)(thread));
    const NSegment *spare = stack ? VG_(am_find_nsegment)(stack->start - 1) : NULL;

    if (spare && spare->kind == SkResvn && spare->smode == SmUpper)
        VG_(extend_stack)(thread, spare->start + VKI_PAGE_SIZE);
}

void address_space_before_syscall(UInt number)
{
    present_call = number;
}

/* The system call is in the library itself, or in the C library's function that it called. */
static Bool is_by_allocator_library(ContextId context)
{
    for (Int level = 0; level < 2 && !context_is_root(context); level++) {
        const CodeObject *object = context_call(context)->object;

        if (object && watchlist_is_allocator_library(code_of(object)->debug_info))
            return True;
        context = context_by_id(context)->parent;
    }
    return False;
}

typedef enum { MEMORY_IS_NEW, MEMORY_EXTENDS } Addition;

static MappingTraits traits_of(const NSegment *segment)
{
    return (MappingTraits){segment && segment->kind == SkFileC,
                           segment && !segment->hasR && !segment->hasW && !segment->hasX};
}

/* [start, start + length) is exact, and `first_page` is where the new pages begin. */
static void add_memory(Addr start, SizeT length, Addr first_page, Addition addition)
{
    ThreadId thread = VG_(get_running_tid)();
    const NSegment *segment = VG_(am_find_nsegment)(start);
    SizeT pages_length = VG_PGROUNDUP(start + length) - first_page;
    Bool is_data = segment && segment->kind == SkAnonC && segment->hasW &&
                   VG_(DebugInfo_sect_kind)(NULL, start) == Vg_SectUnknown;

    MappingTraits traits = traits_of(segment);
    ContextId context = thread ? capture_thread(thread) : CONTEXT_START_UP;

    mappings_add(first_page, pages_length, context, is_data);
    if (watcher_is_in_pool(thread)) {
        foreign_set_pool_memory(start, length);
        return;
    }
    if (watcher_is_inside(thread) || is_by_allocator_library(context)) {
        foreign_set_own_memory(start, length, True);
        if (present_call == __NR_brk)
            residence_note_break();
        return;
    }
    (addition == MEMORY_EXTENDS ? mapped_extend : mapped_add)(first_page, pages_length, context,
                                                              traits);
    if (is_data && !pools_await_interpreter())
        blind_spots_note_mapping(pages_length);
}

static void forget_contents(Addr start, SizeT length)
{
    if (objects_unmap(start, length)) {
        calls_retire_unloaded();
        watchlist_unmap(start, length);
    }
    thread_roots_forget(start, length);
    if (length)
        unjoined_forget(start, start + length - 1);
    TELL_TRACKERS(memory_gone, start, length);
    heap_release(start, length);
    pages_note_altered(start, length);
    /* A bss is mapped after its symbols are read, and must keep what they have claimed. */
    if (VG_(DebugInfo_sect_kind)(NULL, start) == Vg_SectUnknown)
        foreign_set_own_memory(start, length, False);
}

static void look_for_allocators(ULong debug_info_handle)
{
    if (debug_info_handle && !options.pages_as_heap) {
        watchlist_update();
        own_operators_note_load();
    }
}

static void on_start_up(Addr start, SizeT length, Bool read, Bool write, Bool execute, ULong handle)
{
    (void)read, (void)write, (void)execute;
    leak_errors_pose_as_memcheck(True);
    mappings_add(VG_PGROUNDDN(start), VG_PGROUNDUP(start + length) - VG_PGROUNDDN(start),
                 CONTEXT_START_UP, False);
    look_for_allocators(handle);
}

static void on_mmap(Addr start, SizeT length, Bool read, Bool write, Bool execute, ULong handle)
{
    (void)read, (void)write, (void)execute;
    forget_contents(start, length);
    mapped_remove(start, VG_PGROUNDUP(length));
    add_memory(start, length, start, present_call == __NR_mremap ? MEMORY_EXTENDS : MEMORY_IS_NEW);
    look_for_allocators(handle);
}

static void remove_pages(Addr start, SizeT length)
{
    mappings_remove(start, length);
    mapped_remove(start, length);
}

static void on_munmap(Addr start, SizeT length)
{
    forget_contents(start, length);
    remove_pages(start, VG_PGROUNDUP(length));
}

static void on_mprotect(Addr start, SizeT length, Bool read, Bool write, Bool execute)
{
    if (read || write || execute)
        mapped_make_accessible(start, VG_PGROUNDUP(length));
    if (!read && !write)
        TELL_TRACKERS(memory_gone, start, length);
    if (!read || !write)
        pages_note_altered(start, length);
}

/* The core unmaps the old range afterwards, but the pages must never count twice. */
static void on_mremap(Addr from, Addr to, SizeT length)
{
    remove_pages(from, VG_PGROUNDUP(length));
    add_memory(to, length, to, MEMORY_IS_NEW);
    TELL_TRACKERS(memory_moved, from, to, length);
    chunk_resize(from, length, to, length);
}

/* The break moves by bytes. A page counts from when its first byte is below it. */
static void on_brk_growth(Addr start, SizeT length, ThreadId thread)
{
    (void)thread;
    add_memory(start, length, VG_PGROUNDUP(start), MEMORY_EXTENDS);
}

static void on_brk_shrink(Addr start, SizeT length)
{
    forget_contents(start, length);
    remove_pages(VG_PGROUNDUP(start), VG_PGROUNDUP(start + length) - VG_PGROUNDUP(start));
}

/* The lower values only hint at how pages will be used, so those pages can still serve a block. */
void address_space_note_advice(Addr start, SizeT length, Int advice)
{
    enum { ADVISE_DONT_FORK = 10 };

    if (advice >= ADVISE_DONT_FORK)
        pages_note_altered(start, length);
}

void address_space_register(void)
{
    VG_(track_new_mem_startup)(on_start_up);
    VG_(track_new_mem_mmap)(on_mmap);
    VG_(track_die_mem_munmap)(on_munmap);
    VG_(track_change_mem_mprotect)(on_mprotect);
    VG_(track_copy_mem_remap)(on_mremap);
    VG_(track_new_mem_brk)(on_brk_growth);
    VG_(track_die_mem_brk)(on_brk_shrink);
}
