/* Which functions are watched: the user's descriptions, and those of known heaps, resolved to
 * addresses as objects are loaded. */
#pragma once

#include "valgrind/watch/watched.h"

/* A set of KNOWN_HEAP_NAMES. */
extern UInt watchlist_heaps;

/* Gives NULL, or what is wrong with the description. */
const HChar *watchlist_add(const HChar *description);
Bool watchlist_has_users(void);
Bool watchlist_counts_references(void);

/* The same for a line of a file, which may also describe a pool up to the file's end. */
const HChar *watchlist_add_line(const HChar *line);
void watchlist_end_file(void);

/* Watches one more function, which has not run yet. All that are added so share one heap. */
void watchlist_add_function(Addr entry, const HChar *description);

/* Looks through any objects loaded since the last call. */
void watchlist_update(void);
void watchlist_unmap(Addr start, SizeT length);

/* NULL if the function at this code address is not watched. */
const WatchedFunction *watchlist_find(Addr code_address);

/* Whether the program's malloc is watched, so that nothing at all may be replaced. */
Bool watchlist_has_malloc(void);
Bool watchlist_is_empty(void);

/* Whether an object is a shared library that is nothing but a watched allocator. */
Bool watchlist_is_allocator_library(const DebugInfo *object);

void watchlist_report_unmatched(void);
