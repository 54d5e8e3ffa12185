#include "walk/progress.h"

enum { QUIET_MS = 1500 };

static Printer printer;
static UInt spoke_at;

void progress_start(Printer print)
{
    printer = print;
    spoke_at = VG_(read_millisecond_timer)();
}

void progress_report(const HChar *step, ULong done, ULong total)
{
    UInt now = VG_(read_millisecond_timer)();

    if (printer && now - spoke_at >= QUIET_MS) {
        printer("Walking the heap: %s, %llu%%\n", step, MIN(100 * done / MAX(total, 1), 99));
        VG_(message_flush)();
        spoke_at = now;
    }
}
