/* Ignoring sites that have been counted so far. The caller holds the recorder's lock. */
#pragma once

#include "core/model/contexts.h"

/* Takes their live blocks out of the ledger, and leaves their later ones out. The past stays as it
 * was, the peak included. O(sites), and O(blocks) more if any is newly ignored. */
void heap_uncount(bool (*is_ignored)(ContextId context));
