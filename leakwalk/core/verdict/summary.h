/* The few lines printed at exit: the verdict, and then the heap's totals and its largest lines. */
#pragma once

#include "core/verdict/verdict.h"

/* `cure` says how to get whole stacks, or is NULL if none can have been cut short. */
void summary_print(Output *out, const Profile *profile, const Verdict *verdict, const char *cure);
