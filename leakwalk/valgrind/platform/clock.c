#include "valgrind/platform/clock.h"

#include "record/heap/recording.h"
#include "valgrind/platform/ir.h"
#include "valgrind/platform/registers.h"

/* Reading the timer takes a system call, and each new translation starts two time slices. So it is
 * read only after so much work, counted in superblocks. */
enum { WORK_BETWEEN_READINGS = 1024, WORK_OF_A_TRANSLATION = 64 };

static UInt latest_reading;
static ULong work_since_reading, latest_blocks_run;

void clock_init(TimeUnit unit)
{
    recording.clock.unit = unit;
    latest_reading = VG_(read_millisecond_timer)();
}

static void read_timer(void)
{
    UInt reading = VG_(read_millisecond_timer)();

    recording.clock.milliseconds += reading - latest_reading; /* The timer wraps after 49 days. */
    latest_reading = reading;
    work_since_reading = 0;
    if (recording.clock.unit == TIME_MILLISECONDS)
        recording.clock.base = recording.clock.milliseconds;
}

void clock_start_running(ULong blocks_run)
{
    work_since_reading += blocks_run - latest_blocks_run + WORK_OF_A_TRANSLATION;
    latest_blocks_run = blocks_run;
    if (work_since_reading >= WORK_BETWEEN_READINGS || recording.clock.unit == TIME_MILLISECONDS)
        read_timer();
    running_state->tool.instructions = 0;
    recording.clock.ticks = &running_state->tool.instructions;
}

void clock_stop_running(void)
{
    recording.clock.base = clock_now(&recording.clock);
    recording.clock.ticks = NULL;
}

void clock_note_wait(void)
{
    work_since_reading = WORK_BETWEEN_READINGS;
}

static void count(IRSB *out, Word *pending)
{
    if (*pending) {
        IRExpr *before = ir_get(out, TOOL_REGISTER(instructions));

        ir_put(out, TOOL_REGISTER(instructions), ir_add(out, before, *pending));
        *pending = 0;
    }
}

IRSB *clock_instrument(IRSB *original)
{
    if (recording.clock.unit != TIME_INSTRUCTIONS)
        return original;

    IRSB *out = deepCopyIRSBExceptStmts(original);
    Word pending = 0;
    for (Int i = 0; i < original->stmts_used; i++) {
        IRStmt *statement = original->stmts[i];

        if (statement->tag == Ist_IMark)
            pending++;
        else if (statement->tag == Ist_Exit)
            count(out, &pending);
        addStmtToIRSB(out, statement);
    }
    count(out, &pending);
    return out;
}
