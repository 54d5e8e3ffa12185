/* A picture is what one scan sees of the process: its amounts, threads, blocks and memory.
 *
 * It is *exact* if it is all of one moment. That is so while the process stays paused, as it can
 * when it is ending, and if all that it has written can be copied in a brief pause. Otherwise only
 * the stacks and the registers are of one moment, and the rest is read as the process runs. */
#pragma once

#include "record/observed/process.h"

/* Valid from picture_complete until the next picture_take. */
extern Process observed_process;

typedef struct {
    bool is_exact;
    bool has_held;    /* The pause lasted for as long as it was needed. */
    unsigned unknown; /* Threads whose registers are not known. */
} Picture;

/* Nobody minds a long pause from now on, since the process is ending. Or not. */
extern bool picture_may_pause_long;

/* It can bring heap_ledger up to that moment too. Abandons the walk if the process is gone. */
Picture picture_take(bool reads_amounts);

/* In a long pause: copies all the memory, which is then quicker to read at random. */
bool picture_copy(void);
bool picture_has_room_for_copy(void);

/* The same, and ends the pause. It may abandon a walk. */
void picture_copy_and_go_on(void);

/* After that, in a child of the observer: nothing that the process does from then on is seen. */
void picture_leave_process(void);

/* Abandons the walk if the library has stopped, since newer blocks would then not be known. */
void picture_check_counting(void);

/* Reads the blocks, which need no pause. */
void picture_complete(Arena *arena);

/* Ends a long pause, and gives back what the copies took. */
void picture_drop(void);
