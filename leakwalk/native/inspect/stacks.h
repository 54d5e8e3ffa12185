/* The threads' stacks, and which parts of them are roots. */
#pragma once

#include "native/inspect/subject.h"
#include "native/observer/heaps/heaps.h"

/* Tells native/observer/walking/roots.h of them, and gives an Array of AddressRange. */
Array *stacks_find(const Subject *subject, Heaps *heaps);
