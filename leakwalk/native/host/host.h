/* The recorder as a host of core/. It never calls malloc, which is the program's. */
#pragma once

#include "core/base/output.h"

#include <pthread.h>

/* What the library offers to the program. All else in it is hidden. */
#define EXPORTED __attribute__((visibility("default")))

/* The recorder's lock, which core/ and record/ ask for. */
extern pthread_mutex_t recorder_lock;

/* Messages go to standard error. Each line starts with ==PID==, and this sets the number. */
void log_name_process(int process);

/* Whether the system has refused memory for our records. A small reserve serves from then on. */
bool host_is_short_of_memory(void);
void host_note_shortage(void);

/* Runs `work`. Gives NULL, or the reason if that abandoned a walk or refused an option. */
const char *host_attempt(void (*work)(void *data), void *data);

/* Whether all was written. */
bool write_whole(int descriptor, const void *bytes, size_t count);
