/* Matches descriptions against the symbols of an object, and keeps the functions that they find. */
#pragma once

#include "valgrind/watch/watched.h"

typedef struct {
    Description description;
    Bool matched;
} Wish;

/* The descriptions of one heap. A zeroed one is empty. */
typedef struct {
    Array *wishes;
    ForeignHeap *heap; /* Made for the first description that needs one. */
    FoundPool *pool;   /* Or NULL. */
    Bool is_users;     /* The user's descriptions may hold C++ names. */
} Search;

void search_add(Search *search, const Description *description);

/* If several descriptions match a function, the first is used. */
void search_object(Search *search, const DebugInfo *object);
void search_take(const Search *search, Wish *wish, Function function);

/* Whether any function that it would watch is watched already. */
Bool search_clashes(const Search *search, const DebugInfo *object);

/* NULL if none has been found at this code address. */
const WatchedFunction *search_found_at(Addr code_address);
Bool search_has_found_any(void);
void search_unmap(Addr start, SizeT length);

void search_report_unmatched(const Search *search);
