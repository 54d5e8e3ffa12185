/* Names the calls that generated code makes, from the process's perf map.
 *
 * Most runtimes add a line before its code runs. A later line for the same address means other
 * code, so the calls from there are retired and keep their names. The JVM instead writes a whole
 * map now and then, which names the earlier calls whose code is still there.
 *
 * The caller holds the recorder's lock. Until a call is taken, nothing here costs anything. */
#pragma once

#include "core/model/calls.h"

/* Without these, generated code has no names. */
extern struct PerfMapHost {
    /* Gives a descriptor for host_close, and the file's size. Negative if the process has no map,
     * or only one that another user or an earlier process has left. */
    int (*open)(ULong *size);
    bool (*read_code)(Addr start, void *copy, size_t count);
    void (*retire)(Call *call);
    bool is_in_step; /* Calls are taken as they are made, so the whole map is of before them. */
} perf_map_host;

/* Takes a new call that is in no object, and names it by what has been read. O(log lines). */
void perf_map_take_call(Call *call);

/* Reads the lines that are new, in the first so many bytes. */
#define PERF_MAP_ALL (~0ULL)
void perf_map_read(ULong bytes);

/* Whether it has any call that a line could name or retire. */
bool perf_map_has_calls(void);

/* 0 if there is none. */
ULong perf_map_size(void);

/* For a host's `open`. Times are in seconds, and a file's clock may lag by a tick. */
static inline bool perf_map_is_of_process(unsigned owner, unsigned user, Long changed, Long started)
{
    return (owner == user || owner == 0) && changed >= started - 1;
}
