/* The end of a run, for every recorder: the walks that the options ask for, the summary, the leak
 * check and the last files. A recorder calls these in the order of this header, with its ledger and
 * its clock up to date and the program stopped.
 *
 * If the process has died, it first calls walks_give_up, or lets its scanner abandon each walk. All
 * is then still printed and written, but for what needs a graph. */
#pragma once

#include "record/run/recorder.h"

/* After heap_init and saving_init. The recorder must last. From here on, heap_pause acts on
 * --why-at and --write-at, and heap_state.alarm_bytes is the size at which one is next due. */
void ending_init(const Recorder *recorder);

/* From the options alone: whether ending_note_exit_call may walk. If not, it need not be called. */
bool ending_wants_exit_walk(void);

/* The program is about to free much of its heap: a large pool, or an interpreter's objects. */
void ending_note_large_free(void);
void ending_note_interpreter_shutdown(void);

/* The program has called exit, and its destructors have not yet run. */
void ending_note_exit_call(void);

/* The program ends, in any way. It makes the walks for chains, unless one of the above has. */
void ending_begin(void);

/* Takes the last profile, and writes the files that need no graph. Call it before the C and C++
 * libraries free their own blocks, which is no part of the program's run. */
void ending_stop_recording(void);

/* Only the first may pass --error-exitcode. */
typedef enum {
    ENDING_CLEAN,
    ENDING_LEAKS,       /* A leak check found errors. */
    ENDING_NOT_CHECKED, /* None did, but one that could have was not made. */
} EndingOutcome;

/* After those libraries have: prints the summary, checks for leaks, and writes the profile file. */
EndingOutcome ending_finish(void);

/* After all else that the recorder prints: the command that opens a profile saved unasked. */
void ending_print_last_line(void);
