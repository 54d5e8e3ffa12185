/* The process's live blocks, read from the library's cells. */
#pragma once

#include "record/observed/process.h"

/* After memory_survey. It takes 24 bytes a block. The counters' header says where the list of
 * zones starts, so that list is read from the copy only if the header is as old. */
void blocks_read(Arena *arena, bool is_from_copy);

/* Gives them our numbers for their sites, which the journal must have told of by now. */
void blocks_find_sites(void);

/* Adds those of an Array of FoundBlock that the library does not know, with no site. False if the
 * two lists disagree on some block. */
bool blocks_merge(const Array *found);

/* Gives their memory back to the arena. */
void blocks_forget(void);

/* Leaves them to an arena that is about to be cleared. */
void blocks_abandon(void);

/* These fill in a Process. */
void blocks_each(Process *process, Arena *arena, InnerBlockVisitor visit, void *data);
bool blocks_holding(Process *process, Addr address, Block *block);
