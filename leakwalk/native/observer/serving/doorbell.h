/* Wakes the observer for what poll cannot wait for, and shows the process that it lives, however
 * long a walk takes. Two threads do that. */
#pragma once

#include <stdbool.h>

/* Gives a descriptor that becomes readable when the process makes a request, or has gone. */
int doorbell_start(void);
void doorbell_clear(void);

/* Whether no process has the counters mapped any more. */
bool doorbell_says_unmapped(void);
