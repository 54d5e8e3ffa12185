/* Keeps heap_ledger as a copy of the library's ledger: at each of the journal's samples, which make
 * the timeline, and at the present. A function that gives false has found damage. */
#pragma once

#include "native/shared/counters.h"

/* Starts the recording, as the options say. */
void amounts_init(void);

/* From the journal. Sites are by the library's numbers. */
bool amounts_add_site_chunk(ULong offset);
bool amounts_add_thread(ULong offset);
bool amounts_add_site(ULong site, ContextId context, Addr allocator);
bool amounts_note_live(ULong site, Long bytes, Long blocks);
void amounts_note_sample(Moment moment, Long extra, ULong changes, ULong births);

/* The clock never goes back. The second also takes the snapshots and readings that are due. */
void amounts_move_clock(ULong milliseconds);
void amounts_tick(ULong milliseconds);

/* While it is set none is taken, so that those which are lent to a profile stay good. */
extern bool amounts_hold_history;

/* Whether a thread has allocated or freed since the latest of the next. O(threads). */
bool amounts_have_changed(void);

/* Reads all the present amounts, with the threads' tallies added in. O(sites). */
void amounts_read_present(void);

/* Our site for one of the library's, or 0. */
SiteId amounts_site(ULong site);

/* An Array of ThreadStatus, which the caller deletes. Threads that have ended are among them. */
Array *amounts_thread_statuses(void);
