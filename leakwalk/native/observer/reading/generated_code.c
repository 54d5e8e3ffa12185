#include "native/observer/reading/generated_code.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/observer/process/proc.h"
#include "record/generated/map_lines.h"
#include "record/generated/perf_map.h"

/* In seconds, as files' times are. */
static Long start_of_process(void)
{
    enum { START_FIELD = 22 };
    struct timespec since_boot;

    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    return time(NULL) - since_boot.tv_sec +
           (Long)(proc_stat_field(START_FIELD) / sysconf(_SC_CLK_TCK)) - 1;
}

/* The second of its four ids is the effective one. */
static unsigned user_of_process(void)
{
    char *after_first;

    (void)strtoul(proc_field(proc_text("status"), "Uid"), &after_first, 10);
    return strtoul(after_first, NULL, 10);
}

/* A link could lead out of the process's root. */
static int find_map(void)
{
    static BriefText path;
    struct stat status;

    if (!*path.text)
        path = brief_format("root" PERF_MAP_PREFIX "%d" PERF_MAP_SUFFIX, proc_inner_id(proc.pid));
    if (fstatat(proc.folder, path.text, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode) ||
        !perf_map_is_of_process(status.st_uid, user_of_process(), status.st_mtime,
                                start_of_process()))
        return -1;
    return proc_open_regular(proc.folder, path.text, status.st_ino);
}

static int open_map(ULong *size)
{
    static int kept = -1;
    struct stat status;

    if (kept < 0 || fstat(kept, &status) != 0 || !status.st_nlink) {
        int found = find_map();

        if (found >= 0 && kept >= 0)
            close(kept);
        kept = found >= 0 ? found : kept;
    }
    if (kept < 0 || fstat(kept, &status) != 0)
        return -1;
    *size = status.st_size;
    return fcntl(kept, F_DUPFD_CLOEXEC, 0);
}

static void retire(Call *call)
{
    call->retired = true;
}

void generated_code_init(void)
{
    perf_map_host = (struct PerfMapHost){open_map, proc_read, retire, .is_in_step = false};
}
