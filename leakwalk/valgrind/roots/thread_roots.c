#include "valgrind/roots/thread_roots.h"

#include "record/heap/mappings.h"
#include "valgrind/platform/registers.h"
#include "valgrind/stacks/threads.h"

enum { CONTROL_BLOCK_REACH = 1 << 16 };

static Array *ended; /* Of ThreadRoots. */
static ThreadRoots at_exit_call;

typedef struct {
    Addr low, high;
    Bool has_own_mapping; /* False if it is a global array or a heap block. */
} StackBounds;

static StackBounds *bounds_of; /* By thread, and zeroed until it starts. */

/* Good only before the thread's first instruction, when its stack pointer is at the top. */
static StackBounds find_bounds(ThreadId thread)
{
    Addr sp = VG_(get_SP)(thread);
    Addr high = VG_(thread_get_stack_max)(thread) + 1;
    Addr low = high - VG_(thread_get_stack_size)(thread);
    const NSegment *memory = VG_(am_find_nsegment)(high - 1);
    const Mapping *mapping = mapping_from(high - 1);

    /* Valgrind takes a stack to fill its segment, which may hold other things below it. */
    if (mapping && mapping->range.first < high && mapping->context != CONTEXT_START_UP)
        low = MAX(low, mapping->range.first);
    /* And it rounds the top up to a page, which takes in the TLS that lies above the stack. */
    if (low < sp && sp < high && arch_thread_pointer(thread) > sp &&
        arch_thread_pointer(thread) - sp < CONTROL_BLOCK_REACH)
        high = sp;
    return (StackBounds){low, high,
                         memory && memory->kind == SkAnonC && !memory->isCH &&
                             VG_(DebugInfo_sect_kind)(NULL, high - 1) == Vg_SectUnknown};
}

static ThreadRoots look_at(ThreadId thread)
{
    StackBounds stack =
        bounds_of && bounds_of[thread].high ? bounds_of[thread] : find_bounds(thread);
    ThreadRoots roots = {.thread = thread,
                         .serial = thread_serial(thread),
                         .low = stack.low,
                         .sp = VG_(get_SP)(thread) - VG_STACK_REDZONE_SZB,
                         .high = stack.high,
                         .thread_pointer = arch_thread_pointer(thread)};

    if (thread == at_exit_call.thread && roots.serial == at_exit_call.serial)
        return at_exit_call;
    if (roots.sp < stack.low || roots.sp > stack.high) /* It is on some other stack just now. */
        roots.sp = stack.has_own_mapping ? stack.low : stack.high;
    if (!stack.has_own_mapping)
        roots.low = roots.sp;
    VG_(memcpy)(roots.registers, register_at(state_of(thread), ARCH_FIRST_GENERAL),
                sizeof roots.registers);
    return roots;
}

void thread_roots_note_exit_call(ThreadId thread)
{
    ThreadRoots roots = look_at(thread);

    if (roots.sp == VG_(get_SP)(thread) - VG_STACK_REDZONE_SZB)
        roots.sp += VG_STACK_REDZONE_SZB;
    for (UInt i = 0; i < ARCH_GENERAL_COUNT; i++)
        roots.registers[i] = ARCH_PRESERVED_MASK >> i & 1 ? roots.registers[i] : 0;
    at_exit_call = roots;
}

void thread_roots_note_end(ThreadId thread, Bool with_process)
{
    ThreadRoots roots = look_at(thread);

    if (bounds_of)
        bounds_of[thread] = (StackBounds){0};
    if (!with_process) {
        if (roots.low == roots.sp)
            return;
        /* The C library keeps the stack for reuse. Its control block, at the top, is still a root,
         * but no better than a stack: it points at the thread's argument, which is often long
         * freed. */
        const Mapping *mapping = mapping_from(roots.high - 1);
        Bool is_at_top = mapping && mapping->range.first < roots.high &&
                         range_last(&mapping->range) - roots.high + 1 < CONTROL_BLOCK_REACH;
        roots = (ThreadRoots){.serial = roots.serial,
                              .has_finished = True,
                              .low = roots.low,
                              .sp = roots.high,
                              .high = is_at_top ? range_last(&mapping->range) + 1 : roots.high};
    }
    roots.thread = VG_INVALID_THREADID;
    if (!ended)
        ended = NEW_ARRAY(ThreadRoots);
    array_add(ended, &roots);
}

void thread_roots_forget(Addr start, SizeT length)
{
    for (size_t i = array_size(ended); i-- > 0;) {
        const ThreadRoots *roots = ARRAY_AT(ThreadRoots, ended, i);

        if (roots->has_finished && roots->low < start + length && start < roots->high)
            array_remove(ended, i);
    }
}

void thread_roots_note_start(ThreadId thread)
{
    bounds_of = bounds_of ?: NEW_ZEROED(StackBounds, VG_N_THREADS);
    bounds_of[thread] = find_bounds(thread);
    thread_roots_forget(VG_(get_SP)(thread) - 1, 1);
}

Array *thread_roots_all(Arena *arena)
{
    Array *all = NEW_ARRAY_IN(arena, ThreadRoots);
    ThreadId thread;
    Addr low;
    Addr high;

    for (size_t i = 0; i < array_size(ended); i++)
        array_add(all, array_at(ended, i));
    VG_(thread_stack_reset_iter)(&thread);
    while (VG_(thread_stack_next)(&thread, &low, &high)) {
        ThreadRoots roots = look_at(thread);

        array_add(all, &roots);
    }
    return all;
}
