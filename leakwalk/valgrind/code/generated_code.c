#include "valgrind/code/generated_code.h"

#include "core/base/text.h"
#include "core/saving/file_calls.h"
#include "record/generated/map_lines.h"
#include "record/generated/perf_map.h"
#include "record/heap/recording.h"
#include "record/process/memory.h"
#include "record/stacks/call_index.h"
#include "valgrind/platform/program_files.h"

static int open_map(ULong *size)
{
    enum { MICROSECONDS = 1000000 };
    Int file = program_file_open(text_brief(PERF_MAP_PREFIX "%d" PERF_MAP_SUFFIX, VG_(getpid)()));
    struct vg_stat status;

    if (file < 0)
        return -1;
    if (VG_(fstat)(file, &status) != 0 ||
        !perf_map_is_of_process(status.uid, host_effective_user(), (Long)status.mtime,
                                (Long)(recording.run.start / MICROSECONDS))) {
        VG_(close)(file);
        return -1;
    }
    *size = status.size;
    return file;
}

void generated_code_init(void)
{
    perf_map_host = (struct PerfMapHost){open_map, memory_read, call_retire, .is_in_step = true};
}

void generated_code_after_syscall(UInt number)
{
    if ((number == __NR_write || number == __NR_writev || number == __NR_pwrite64) &&
        perf_map_has_calls())
        perf_map_read(PERF_MAP_ALL);
}
