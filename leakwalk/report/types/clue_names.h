/* Names the variable or the field that had a lost pointer, from debug info. */
#pragma once

#include "core/answers/pointer_names.h"

extern const PointerNamer namer_of_debug_info;
