/* The ledgers of the resources other than the heap. The caller holds the recorder's lock.
 *
 * A recorder gives the context of a system call, or of the C library's function for it. What is
 * counted is that context without the calls made inside the standard libraries and the loader, so
 * that it ends in the user's own line. Only the mappings of a library that is loaded keep one call
 * more, which shows that dlopen made them. */
#pragma once

#include "record/ledger/ledger.h"

/* Not for RESOURCE_HEAP. Only what is live in one has a meaning. */
Ledger *resource_ledger(Resource resource);

/* From now on, keeps the totals as they were at the peak of this ledger, in the way that a site
 * keeps its own. */
void resources_follow_peak(const Ledger *heap);

/* Now, or when that ledger last showed a new peak. */
OtherTotals resource_totals(bool at_peak);

/* Takes what should never have been counted out of the totals that that ledger's peak and
 * snapshots have had since so many changes. */
void resource_retract(Resource resource, size_t amount, ULong since);

/* Whether the standard libraries made every call of a context, as the loader does at the start.
 * O(its calls in those libraries). */
bool resource_is_libraries_own(ContextId context);

SiteId resource_site(Resource resource, ContextId context);

/* Each counts one item, of so many bytes or else of 1. */
void resource_add(Resource resource, SiteId site, size_t amount);
void resource_remove(Resource resource, SiteId site, size_t amount);
