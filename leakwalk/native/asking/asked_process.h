/* The state of the process in `proc`, as far as it bears on asking. */
#pragma once

#include <stdbool.h>

bool asked_process_has_ended(void);
bool asked_process_is_stopped(void);

/* So new that its recorder may not have started. */
bool asked_process_is_new(void);

/* Whether it is in our pid namespace. */
bool asked_process_shares_pids(void);
