/* The roots of the process: all writable memory but the library's, the allocator's and the dead
 * parts of stacks. */
#pragma once

#include "native/observer/heaps/heaps.h"
#include "native/observer/walking/pause.h"
#include "record/observed/process.h"

/* After memory_survey: finds what is the library's and the allocator's. The allocator's heaps stay
 * roots if it has blocks that we do not know, as after an attach. */
void roots_survey(Process *process);

/* The threads are as the pause found them. */
void roots_take_threads(const Array *threads);

/* Whether all of a range is the allocator's. */
bool roots_is_allocators(Addr start, Addr end);

/* glibc's lists of free chunks point at their headers, whose first word is the last of the block
 * before. */
bool roots_is_link_to_free_chunk(Process *process, Addr value);

/* For a process that has no library to tell of its memory, in place of the survey. Each of the
 * first three overrides what was said of that range before. */
void roots_name(Addr start, Addr end, Root root);
void roots_leave_out(Addr start, Addr end);
void roots_leave_out_heaps(const Heaps *heaps);
void roots_each_in_memory(Process *process, AreaVisitor visit, void *data);
void roots_visit_registers(Process *process, unsigned thread, RootArea registers, AreaVisitor visit,
                           void *data);

/* These fill in a Process. */
void roots_each_area(Process *process, Arena *arena, AreaVisitor visit, void *data);
bool roots_describe_word(RootArea *area, Addr address, Addr value, Root *root,
                         const char **variable);
bool roots_is_in_object(Process *process, Addr address, AddressRange *same);
