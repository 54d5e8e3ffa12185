/* The process's memory, as a walk sees it. Parts can be copied while the process is paused, and the
 * rest is read from it as it runs. */
#pragma once

#include "native/observer/process/regions.h"
#include "record/observed/process.h"

/* Of Region, as they were at the latest memory_survey. */
extern Array *surveyed_regions;

/* Comes first, and forgets the copies. */
void memory_survey(void);

/* Gets room for copies. If it touches that, a pause need not wait for the pages. False if there is
 * none. */
bool memory_reserve(size_t bytes, bool touches);
void memory_release(void);

/* Copies what has been written of a range, as far as there is room. Ranges come in order. */
void memory_copy(Addr start, Addr end);

/* Copies all that has been written, and asks now and then whether to go on. If it gives up or has
 * no room it is false, and nothing is copied. Otherwise no more is read from the process but what
 * it has never written and, with `leave_shared`, shared memory. */
bool memory_copy_all(bool leave_shared, bool (*may_go_on)(void *data), void *data);
void memory_forget_copies(void);

/* Reading a device can hang, or change it. */
bool region_is_plain(const Region *region);

/* The first address of [start, end) in a private page that has been written, or `end`. */
Addr memory_first_written(Addr start, Addr end);

/* How many bytes of [start, end) are in RAM, or in a core's pages that are not all zeros. 0 if that
 * is not known. What the kernel has said of some pages is remembered until the next survey, or the
 * second function. */
size_t memory_resident_in(Addr start, Addr end);
void memory_forget_pages(void);

/* These fill in a Process. */
bool memory_read_bytes(Process *process, Addr start, void *copy, size_t count);
Window memory_window_at(Process *process, Addr address);
void memory_each_written_run(Process *process, Arena *arena, Addr start, Addr end,
                             BytesVisitor visit, void *data);

/* For a large run, which it does not keep at hand. */
bool memory_read_run(Addr start, void *copy, size_t count);
