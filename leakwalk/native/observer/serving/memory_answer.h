/* The answer to `memory`, from the kernel's list of regions. It needs no pause. */
#pragma once

#include "core/questions/inquiry.h"

void answer_memory(Inquiry *inquiry);
