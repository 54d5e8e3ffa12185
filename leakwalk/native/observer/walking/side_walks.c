#include "native/observer/walking/side_walks.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/saving/file_output.h"
#include "native/observer/base/host.h"
#include "native/observer/reading/names.h"
#include "native/observer/walking/picture.h"
#include "native/observer/walking/scanner.h"
#include "record/heap/recording.h"

/* With more, the copies would take memory faster than it is given back. */
enum { MOST_RUNNING = 3 };

struct SideWalk {
    int process; /* 0 once it has been reaped. */
    int result;  /* A file in memory. */
    bool has_succeeded;
};

static SideWalk *running[MOST_RUNNING];

static void reap(SideWalk *walk, int flags)
{
    int status = -1;

    if (!walk || !walk->process || waitpid(walk->process, &status, flags) == 0)
        return;
    walk->process = 0;
    walk->has_succeeded = status == 0;
    for (unsigned i = 0; i < MOST_RUNNING; i++)
        running[i] = running[i] == walk ? NULL : running[i];
}

void side_walks_reap(void)
{
    for (unsigned i = 0; i < MOST_RUNNING; i++)
        reap(running[i], WNOHANG);
}

static void cut_short(SideWalk *walk)
{
    if (walk && walk->process)
        kill(walk->process, SIGKILL);
    reap(walk, 0);
}

void side_walks_end(void)
{
    for (unsigned i = 0; i < MOST_RUNNING; i++)
        cut_short(running[i]);
}

__attribute__((noreturn)) static void become_side_walk(SideWork work, void *data, int result)
{
    FileOutput *file = file_output_new();

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    picture_leave_process();
    names_leave_to_parent();
    file->descriptor = result;

    bool has_succeeded = work(&file->out, data);

    file_output_flush(file);
    names_finish();
    _exit(!has_succeeded || file->error);
}

SideWalk *side_walk_start(SideWork work, void *data)
{
    static unsigned started;

    if (!picture_may_pause_long || recording.run.is_attached || !picture_has_room_for_copy())
        return NULL;

    SideWalk **place = &running[started++ % MOST_RUNNING];
    SideWalk walk = {-1, .result = memfd_create("leakwalk-walk", MFD_CLOEXEC)};

    reap(*place, 0);
    if (walk.result >= 0 && !host_attempt(scanner_take_copy, NULL)) {
        names_finish_asking();
        if ((walk.process = fork()) == 0)
            become_side_walk(work, data, walk.result);
    }
    scanner_end_walk();
    if (walk.process < 0) {
        close(walk.result);
        return NULL;
    }
    *(*place = NEW(SideWalk)) = walk;
    return *place;
}

bool side_walk_finish(SideWalk *walk, Output *result)
{
    char bytes[1 << 16];
    ssize_t count = 0;

    if (!result)
        cut_short(walk);
    reap(walk, 0);

    bool has_succeeded = walk->has_succeeded && result;

    for (off_t at = 0; has_succeeded && (count = pread(walk->result, bytes, sizeof bytes, at)) > 0;
         at += count)
        result->write(result, bytes, count);
    close(walk->result);
    platform_release(walk);
    return has_succeeded && count == 0;
}
