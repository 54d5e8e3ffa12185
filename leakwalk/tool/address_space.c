#include "tool/address_space.h"

#include "profile/mappings.h"
#include "stacks/capture.h"
#include "stacks/stack_map.h"

static void add_pages(Addr start, SizeT length)
{
    ThreadId thread = VG_(get_running_tid)();

    mappings_add(start, VG_PGROUNDUP(length), thread ? capture_thread(thread) : CONTEXT_START_UP);
}

static void forget_contents(Addr start, SizeT length)
{
    calls_unmap(start, length);
    stack_map_release(start, length);
}

static void on_start_up(Addr start, SizeT length, Bool read, Bool write, Bool execute, ULong handle)
{
    (void)read, (void)write, (void)execute, (void)handle;
    mappings_add(VG_PGROUNDDN(start), VG_PGROUNDUP(start + length) - VG_PGROUNDDN(start),
                 CONTEXT_START_UP);
}

static void on_mmap(Addr start, SizeT length, Bool read, Bool write, Bool execute, ULong handle)
{
    (void)read, (void)write, (void)execute, (void)handle;
    forget_contents(start, length);
    add_pages(start, length);
}

static void on_munmap(Addr start, SizeT length)
{
    forget_contents(start, length);
    mappings_remove(start, VG_PGROUNDUP(length));
}

/* The core unmaps the old range afterwards, but the pages must never count twice. */
static void on_mremap(Addr from, Addr to, SizeT length)
{
    mappings_remove(from, VG_PGROUNDUP(length));
    add_pages(to, length);
}

/* The break moves by bytes. A page counts from when its first byte is below it. */
static void on_brk_growth(Addr start, SizeT length, ThreadId thread)
{
    (void)thread;
    add_pages(VG_PGROUNDUP(start), VG_PGROUNDUP(start + length) - VG_PGROUNDUP(start));
}

static void on_brk_shrink(Addr start, SizeT length)
{
    mappings_remove(VG_PGROUNDUP(start), VG_PGROUNDUP(start + length) - VG_PGROUNDUP(start));
}

void address_space_register(void)
{
    VG_(track_new_mem_startup)(on_start_up);
    VG_(track_new_mem_mmap)(on_mmap);
    VG_(track_die_mem_munmap)(on_munmap);
    VG_(track_copy_mem_remap)(on_mremap);
    VG_(track_new_mem_brk)(on_brk_growth);
    VG_(track_die_mem_brk)(on_brk_shrink);
}
