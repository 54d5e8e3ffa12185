#pragma once

#include "core/base/platform.h"

/* How much more we can have: the least of what the machine and our container have free. */
ULong available_bytes(void);
