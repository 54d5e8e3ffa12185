/* The observer of one process. It keeps the timeline, serves the process's requests and the user's
 * questions, walks the heap, and writes the log and the files. */
#pragma once

#include "native/observer/reading/counters_file.h"
#include "record/run/ending.h"

/* Under qemu-user, the program has so much address space, and the rest is the emulator's. */
#define EMULATED_BYTES (sizeof(Addr) == 4 ? 0xffff0000ULL : 1ULL << 40)

typedef struct {
    struct CountersFile counters;
    int pid;
    bool is_fork;
    bool is_attached; /* SIGINT, SIGTERM and SIGHUP then end the recording. The caller blocks them.
                       */
    bool is_emulated;
    void (*on_tick)(void); /* Can be NULL. */
} Observed;

typedef struct {
    EndingOutcome outcome; /* ENDING_CLEAN if it called exec. */
    bool has_ended;        /* Or has called exec. If not, it runs on and is no longer recorded. */
    bool has_failed;       /* A file could not be written. */
} Observation;

/* Whether the first process is followed through exec, though its children are not. Its status is
 * the run's, and an unchecked program would pass. */
bool observer_follows_first(void);

/* The library's share of the options. The launcher adds where the listener is. */
Settings observer_settings(void);

/* Names the files for a process, and refuses those that cannot be written. */
void observer_check_files(int pid);

/* Only once in a process. It returns when all is written. */
Observation observe(Observed observed);
