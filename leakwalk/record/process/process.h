/* All that record/ needs to know of the live process. Each recorder supplies it, beside what
 * core/base/platform.h asks for.
 *
 * Nothing in record/ has a lock. A recorder lets one thread in at a time, which its headers call
 * holding the recorder's lock. Under Valgrind only one thread ever runs, so the tool needs none. */
#pragma once

#include "core/base/arena.h"
#include "core/model/root.h"

size_t process_page_bytes(void);

/* Zeroed pages in the program's address space, for our allocator. 0 if there are none. */
Addr process_map_heap(size_t bytes);

/* Each gives false, and nothing changes, if the system refuses. Discarded pages read as zeros. */
bool process_unmap_heap(Addr start, size_t bytes);
bool process_discard_pages(Addr start, size_t bytes);

/* Whether an address can be read without a fault. Gives where that answer may next differ, which is
 * 0 at the top of memory. */
Addr process_readable_run(Addr start, bool *readable);

/* Visits the parts of [start, end) that the program may have written, lowest first. The rest holds
 * no pointer, and reading it would make it resident. Only during a scan. */
typedef void (*RunVisitor)(Addr start, Addr end, void *data);
void process_each_written_run(Arena *arena, Addr start, Addr end, RunVisitor visit, void *data);

/* Where the private, readable memory of no file that holds an address ends. 0 if there is none. */
Addr process_plain_memory_end(Addr address);

/* Whether an address is readable, and in the file of a loaded object. `same` is set to a range
 * around it that has the same answer. */
typedef struct {
    Addr first, last;
} AddressRange;
bool process_is_in_object(Addr address, AddressRange *same);

/* The array or mapping that an allocator has carved a block from. False if that must stay a root.
 */
bool process_memory_around(Addr start, size_t size, AddressRange *around);

/* The program has released this memory, so no stack is on it any more. */
void process_forget_stacks(Addr start, size_t size);

/* Fills in all of a new call but its key and its id. */
void process_describe_call(Call *call);

/* A stretch of memory through which the program can reach its heap. It may not all be readable. */
typedef struct {
    Addr start, end;
    bool is_copy; /* Of registers, in the recorder's own memory. */
} RootArea;

typedef void (*AreaVisitor)(RootArea *area, void *data);
void process_each_root_area(Arena *arena, AreaVisitor visit, void *data);

/* The root that a word belongs to, and what debug info calls the word or NULL. False if the word is
 * a constant, and no pointer. An area's words are asked about in order of address. */
bool process_describe_word(RootArea *area, const Addr *word, Root *root, const char **variable);
