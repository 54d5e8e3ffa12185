#include "profile/clock.h"

#include "base/ir.h"

Clock profile_clock;

static UInt latest_reading;

void clock_init(TimeUnit unit)
{
    profile_clock.unit = unit;
    latest_reading = VG_(read_millisecond_timer)();
}

void clock_start_running(void)
{
    UInt reading = VG_(read_millisecond_timer)();

    profile_clock.milliseconds += reading - latest_reading; /* Valgrind's wraps after 49 days. */
    latest_reading = reading;
    if (profile_clock.unit == TIME_MILLISECONDS)
        profile_clock.base = profile_clock.milliseconds;
    running_state->tool.instructions = 0;
}

void clock_stop_running(void)
{
    profile_clock.base = clock_now();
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
    if (profile_clock.unit != TIME_INSTRUCTIONS)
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
