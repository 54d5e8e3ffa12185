#include "core/base/progress.h"

enum { QUIET_MS = 1500 };

static Output *listener;
static unsigned spoke_at;

void progress_start(Output *out)
{
    listener = out;
    spoke_at = platform_milliseconds();
}

void progress_report(const char *step, ULong done, ULong total)
{
    unsigned now = platform_milliseconds();

    if (listener && now - spoke_at >= QUIET_MS) {
        print(listener, "Walking the heap: %s, %llu%%\n", step,
              MIN(100 * done / MAX(total, 1), 99));
        spoke_at = now;
    }
    platform_walk_goes_on();
}
