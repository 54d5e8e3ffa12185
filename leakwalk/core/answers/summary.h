/* The few lines printed at exit. */
#pragma once

#include "core/base/output.h"
#include "core/model/history.h"
#include "core/model/profile.h"

/* `cure` says how to get whole stacks, or is NULL if none can have been cut short. */
void summary_print(Output *out, const Profile *profile, const History *history, const char *cure);
