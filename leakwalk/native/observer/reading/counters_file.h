/* The counters, from the observer's side. The process may write anything there at any time, so all
 * but the header's flags is copied before it is looked at, and checked before it is used. */
#pragma once

#include "native/shared/counters.h"

extern struct CountersFile {
    int descriptor;
    ULong inode;
    unsigned word_bytes;
    volatile CountersHeader *header;
    const char *damage; /* What was first found wrong, or NULL. Nothing is read after that. */
} counters_file;

/* Takes a descriptor of our own, which does not share the process's lock. False if it is no file of
 * counters. It can be used by itself, as the listener does. */
bool counters_file_open(struct CountersFile *file, int descriptor);
void counters_file_close(struct CountersFile *file);

/* Opens what a descriptor in /proc is of, as counters_file_open wants it. */
int counters_file_reopen(const char *link);

/* Whether no process has it mapped any more. */
bool counters_file_is_unmapped(const struct CountersFile *file, bool waits);

/* False, with the damage noted, if they are not all there. */
bool counters_read(ULong offset, void *to, size_t size);

/* Gives false, for the caller to pass on. */
bool counters_note_damage(const char *what);

/* Sets or clears some of the observer's wants, and wakes the threads that wait for them. The second
 * gives whether any was still set. */
void counters_want(uint32_t wants);
bool counters_stop_wanting(uint32_t wants);
