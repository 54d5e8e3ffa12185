#include "valgrind/roots/thread_roots.h"

#include "record/heap/mappings.h"
#include "valgrind/platform/registers.h"
#include "valgrind/stacks/threads.h"

enum { CONTROL_BLOCK_REACH = 1 << 16 };

static Array *ended; /* Of ThreadRoots. */
static ThreadRoots at_exit_call;
static Addr *first_sp; /* By thread. */

static ThreadRoots look_at(ThreadId thread)
{
    Addr high = VG_(thread_get_stack_max)(thread) + 1;
    ThreadRoots roots = {.thread = thread,
                         .serial = thread_serial(thread),
                         .low = high - VG_(thread_get_stack_size)(thread),
                         .sp = VG_(get_SP)(thread) - VG_STACK_REDZONE_SZB,
                         .high = high,
                         .thread_pointer = arch_thread_pointer(thread)};
    const NSegment *memory = VG_(am_find_nsegment)(high - 1);
    const Mapping *mapping = mapping_from(high - 1);

    if (thread == at_exit_call.thread && roots.serial == at_exit_call.serial)
        return at_exit_call;
    /* Valgrind takes a stack to fill its segment, which may hold other things below it. */
    if (mapping && mapping->range.first < high && mapping->context != CONTEXT_START_UP)
        roots.low = MAX(roots.low, mapping->range.first);
    /* And it rounds the top up to a page, which takes in the TLS that lies above the stack. */
    if (roots.serial > 1 && roots.low < first_sp[thread] && first_sp[thread] < high &&
        roots.thread_pointer - first_sp[thread] < CONTROL_BLOCK_REACH)
        roots.high = high = first_sp[thread];
    Bool has_own_mapping = memory && memory->kind == SkAnonC && !memory->isCH &&
                           VG_(DebugInfo_sect_kind)(NULL, high - 1) == Vg_SectUnknown;
    if (roots.sp < roots.low || roots.sp > high) /* It is on some other stack just now. */
        roots.sp = has_own_mapping ? roots.low : high;
    if (!has_own_mapping)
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
    if (!first_sp)
        first_sp = NEW_ZEROED(Addr, VG_N_THREADS);
    first_sp[thread] = VG_(get_SP)(thread);
    thread_roots_forget(first_sp[thread] - 1, 1);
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
