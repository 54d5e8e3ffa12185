/* How the options and the environment would have a verdict printed. */
#pragma once

#include "core/verdict/verdict.h"

/* For a descriptor, which is 2 for the log and -1 for a file. */
VerdictStyle verdict_style_for(int descriptor);
