#include "native/observer/process/available_memory.h"

#include <stdlib.h>

#include "native/observer/process/proc.h"

/* Inside a container, the top of the cgroups is its own. Files' pages can be dropped. */
static ULong room_in_container(const char *limit_file, const char *use_file, const char *field)
{
    ULong limit = strtoull(proc_text("%s", limit_file), NULL, 10);
    const char *use = strstr(proc_text("%s", use_file), field);

    return limit && use ? limit - MIN(strtoull(use + strlen(field), NULL, 10), limit) : ~0ULL;
}

ULong available_bytes(void)
{
    ULong of_machine = proc_bytes_field(proc_text("/proc/meminfo"), "MemAvailable") ?: ~0ULL;
    ULong in_second =
        room_in_container("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon ");
    ULong in_first = room_in_container("/sys/fs/cgroup/memory/memory.limit_in_bytes",
                                       "/sys/fs/cgroup/memory/memory.stat", "total_rss ");

    return MIN(of_machine, MIN(in_first, in_second));
}
