/* The usages that a ledger's counters give. */
#pragma once

#include "core/model/measures.h"
#include "record/ledger/ledger.h"

/* For the measures that need no walk. O(sites). Contexts with nothing are left out. */
Array *usage_measure(const Ledger *ledger, Measure measure);

/* Both leave the blocks out. The first costs only the sites that hold something. */
PackedUsage *usage_pack_live(Ledger *ledger);
PackedUsage *usage_pack_peak(const Ledger *ledger);
