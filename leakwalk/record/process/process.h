/* All that record/ needs to know of the live process. Each recorder supplies it, beside what
 * core/base/platform.h asks for.
 *
 * Nothing in record/ has a lock. A recorder lets one thread in at a time, which its headers call
 * holding the recorder's lock. Under Valgrind only one thread ever runs, so the tool needs none. */
#pragma once

#include "core/base/arena.h"
#include "core/model/root.h"

typedef struct {
    Addr first, last;
} AddressRange;

size_t process_page_bytes(void);

/* Zeroed pages in the program's address space, for our allocator. 0 if there are none. */
Addr process_map_heap(size_t bytes);

/* Each gives false, and nothing changes, if the system refuses. Discarded pages read as zeros. */
bool process_unmap_heap(Addr start, size_t bytes);
bool process_discard_pages(Addr start, size_t bytes);

/* Whether an address can be read without a fault. Gives where that answer may next differ, which is
 * 0 at the top of memory. */
Addr process_readable_run(Addr start, bool *readable);

/* The array or mapping that an allocator has carved a block from. False if that must stay a root.
 */
bool process_memory_around(Addr start, size_t size, AddressRange *around);

/* The program has released this memory, so no stack is on it any more. */
void process_forget_stacks(Addr start, size_t size);

/* Fills in all of a new call but its key and its id. */
void process_describe_call(Call *call);
