#include "native/observer/serving/requests.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "native/observer/process/regions.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/reading/objects.h"
#include "native/observer/serving/rights.h"
#include "native/observer/walking/pause.h"
#include "native/observer/walking/picture.h"
#include "native/observer/walking/scanner.h"
#include "native/shared/system_calls.h"
#include "record/heap/heap.h"
#include "record/heap/marks.h"
#include "record/heap/recording.h"
#include "record/run/holder_walks.h"
#include "record/saving/saving.h"
#include "record/saving/writers.h"

static bool has_stopped_recording;

static void answer(bool value)
{
    volatile CountersHeader *header = counters_file.header;

    header->answer = value;
    __atomic_store_n(&header->request_state, REQUEST_ANSWERED, __ATOMIC_RELEASE);
    futex_wake((uint32_t *)&header->request_state);
}

/* Lets the thread go on. */
static void answer_growth(ULong next_bytes)
{
    counters_file.header->alarm_bytes = (Long)MIN(next_bytes, INT64_MAX);
    answer(true);
}

/* The thread goes on as soon as the picture is taken. */
static void serve_write_at(void)
{
    bool writes = heap_ledger.live.heap >= saving_next_size();

    if (writes && options.profile_file && options_want_walks())
        host_attempt(scanner_take_picture, NULL);
    answer_growth(writes ? heap_ledger.live.heap + options.write_at_bytes : saving_next_size());
    if (writes)
        saving_note_growth();
    heap_state.alarm_bytes = saving_next_size();
    scanner_end_walk();
}

/* The thread waits for a look at the piles, unless that would hold up a service. */
static void serve_growth(Look look)
{
    bool looks_later = look && !holder_walks_may_hold_up(look);

    if (look && !looks_later) {
        picture_may_pause_long = pause_count_threads() == 1;
        holder_walks_look(look);
        picture_may_pause_long = false;
    }
    if (options.why_at_bytes || options.why_at_peak) {
        heap_state.alarm_bytes = 0;
        heap_pause();
        answer_growth(heap_state.alarm_bytes);
    } else {
        serve_write_at();
    }
    if (looks_later)
        holder_walks_look(look);
}

/* The name is the process's own choice, so it gets no more rights than the process has. */
static bool write_snapshot(const char *name)
{
    const char *path = options_absolute_path(name);
    const char *error = rights_take_those_of(proc.pid) ?: write_present(path, true);

    rights_restore();
    if (error)
        print(platform_log(), "Error: cannot write %s: %s.\n", text_escaped(path, ""), error);
    return !error;
}

/* What is loaded decides which walks the ending needs. */
static void begin_ending(void (*begin)(void))
{
    Array *regions = options_want_walks() ? regions_read() : NULL;

    objects_add_mapped(regions);
    array_delete(regions);
    begin();
}

static void stop_recording(void)
{
    if (has_stopped_recording)
        return;
    has_stopped_recording = true;
    begin_ending(ending_begin);
    ending_stop_recording();
}

EndingOutcome requests_finish(void)
{
    stop_recording();

    EndingOutcome outcome = ending_finish();

    ending_print_last_line();
    return outcome;
}

/* Gives the answer. */
static bool serve(RequestKind kind, const char *text)
{
    switch (kind) {
    case REQUEST_EXIT_CALL:
        begin_ending(ending_note_exit_call);
        return true;
    case REQUEST_INTERPRETER_END:
        begin_ending(ending_note_interpreter_shutdown);
        return true;
    case REQUEST_END_PROFILE:
        recording.has_exited = !counters_file.header->was_killed;
        stop_recording();
        return pause_count_threads() == 1;
    case REQUEST_EXEC:
        saving_before_exec();
        return true;
    case REQUEST_WRITE:
        saving_write_numbered();
        return !saving_has_failed();
    case REQUEST_SNAPSHOT:
        return write_snapshot(text);
    case REQUEST_MARK:
        return mark_set(text);
    default:
        return true;
    }
}

/* A long pause holds nobody up if the process is ending, or if its only thread is the one that
 * asks.
 */
bool requests_serve(EndingOutcome *outcome)
{
    RequestKind kind = counters_file.header->request_kind;
    char text[REQUEST_TEXT_BYTES] = "";

    memcpy(text, (const char *)counters_file.header->request_text, sizeof text - 1);
    if (kind >= REQUEST_GROWTH && kind <= REQUEST_LOOK_AT_FALL) {
        serve_growth((Look)(kind - REQUEST_GROWTH));
        return false;
    }
    picture_may_pause_long = kind <= REQUEST_EXEC || pause_count_threads() == 1;
    if (kind == REQUEST_FINISH)
        answer((*outcome = requests_finish()) != ENDING_CLEAN);
    else
        answer(serve(kind, text));
    picture_may_pause_long = false;
    return kind == REQUEST_FINISH;
}
