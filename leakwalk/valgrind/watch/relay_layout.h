/* The run of addresses in our preload object that serve as relays: see relays.h. */
#pragma once

#include "pub_tool_basics.h"

#define PRELOAD_RELAYS _leakwalk_relays
#define PRELOAD_RELAY_COUNT 32
#define PRELOAD_RELAY_BYTES 4
