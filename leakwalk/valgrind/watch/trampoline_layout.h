/* The run of addresses in our preload object that serve as trampolines: see trampolines.h. */
#pragma once

#include "pub_tool_basics.h"

#define PRELOAD_TRAMPOLINES _leakwalk_trampolines
#define PRELOAD_TRAMPOLINE_COUNT 32
#define PRELOAD_TRAMPOLINE_BYTES 4
