/* The usages that a ledger's counters give. */
#pragma once

#include "core/model/measures.h"
#include "record/ledger/ledger.h"

/* For the measures that need no walk. O(sites). Contexts with nothing are left out. */
Array *usage_measure(const Ledger *ledger, Measure measure);

/* The first costs only the sites that hold something. */
PackedUsage *usage_pack_live(Ledger *ledger, bool with_blocks);
PackedUsage *usage_pack_peak(const Ledger *ledger, bool with_blocks);
