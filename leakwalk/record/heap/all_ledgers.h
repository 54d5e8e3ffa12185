/* The heap's ledger and the others, by resource. The caller holds the recorder's lock. */
#pragma once

#include "record/heap/heap.h"
#include "record/resources/ledgers.h"

static inline Ledger *ledger_of(Resource resource)
{
    return resource == RESOURCE_HEAP ? &heap_ledger : resource_ledger(resource);
}
