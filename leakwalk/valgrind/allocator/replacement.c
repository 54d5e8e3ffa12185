#include "valgrind/allocator/replacement.h"

#include "core/base/arena.h"
#include "record/blocks/slabs.h"
#include "valgrind/allocator/page_repairs.h"
#include "valgrind/allocator/preload_requests.h"
#include "valgrind/allocator/providers.h"

typedef struct {
    Addr function;
    UWord result;
    Int error;
} NotedCall;

static NotedCall *call_of_thread;

void replacement_register(void)
{
    /* Direct entry bypasses the preload code that would call these. */
    VG_(needs_malloc_replacement)(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                  NULL, NULL, NULL, 0);
#ifdef VGA_x86
    VG_(clo_alignment) = 16; /* As glibc's. Valgrind's is 8 until 3.24. */
#endif
}

void replacement_init(void)
{
    call_of_thread = NEW_ZEROED(NotedCall, VG_N_THREADS);
    page_repairs_init();
}

void replacement_note_call(Addr function, UWord result, Int error)
{
    call_of_thread[VG_(get_running_tid)()] = (NotedCall){function, result, error};
}

static PreloadCall describe_call(const NotedCall *call)
{
    const Addr *entries = provider_at(call->function)->entries;

    return (PreloadCall){call->result, call->error, (void *)entries[NAME_ERRNO_LOCATION],
                         (void *)entries[NAME_FPRINTF], (void *)entries[NAME_DPRINTF]};
}

static PreloadUsage measure_usage(void)
{
    PageTotals pages = pages_totals();
    SlabRoom room = slabs_room();

    return (PreloadUsage){.mapped = pages.in_use + pages.dirty + pages.clean,
                          .used = pages.in_use - room.slot_bytes - room.tail_bytes,
                          .free_spans = pages_count_free_spans(),
                          .free_slots = room.slots,
                          .free_slot_bytes = room.slot_bytes,
                          .releasable = pages.dirty};
}

static Bool can_write(Addr start, SizeT length)
{
    return start + length > start && VG_(am_is_valid_for_client)(start, length, VKI_PROT_WRITE);
}

Bool replacement_handle_request(ThreadId thread, const UWord *arguments)
{
    if (arguments[0] == PRELOAD_ASKS_CALL && can_write(arguments[1], sizeof(PreloadCall)))
        *(PreloadCall *)arguments[1] = describe_call(&call_of_thread[thread]);
    else if (arguments[0] == PRELOAD_ASKS_USAGE && can_write(arguments[1], sizeof(PreloadUsage)))
        *(PreloadUsage *)arguments[1] = measure_usage();
    else
        return False;
    return True;
}
