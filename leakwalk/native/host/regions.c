#include "native/host/regions.h"

#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
static Region parse_line(char *line)
{
    Region region = {.start = strtoul(line, &line, 16)};

    region.end = strtoul(line + 1, &line, 16);
    region.is_readable = line[1] == 'r';
    region.is_writable = line[2] == 'w';
    region.is_executable = line[3] == 'x';
    region.is_shared = line[4] == 's';
    region.offset = strtoull(line + 5, &line, 16);
    for (int field = 0; field < 2; field++) {
        line += strspn(line, " ");
        line += strcspn(line, " ");
    }
    region.path = text_intern(line + strspn(line, " "));
    return region;
}

/* By system calls, at which a thread cannot be cancelled. The process's own list is empty once its
 * first thread has ended, and an emulator has no other. */
static bool read_list(Buffer *text, const char *path)
{
    static char piece[4096];
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return false;
    for (long count; (count = syscall(SYS_read, file, piece, sizeof piece)) > 0;)
        text->out.write(&text->out, piece, count);
    syscall(SYS_close, file);
    return *buffer_text(text);
}

Array *regions_read(void)
{
    int error = errno;
    Buffer text = buffer_start();
    Array *regions = NULL;

    if (read_list(&text, "/proc/self/maps") || read_list(&text, "/proc/thread-self/maps")) {
        regions = NEW_ARRAY(Region);
        for (char *line = (char *)buffer_text(&text), *end; (end = strchr(line, '\n'));
             line = end + 1) {
            *end = '\0';
            Region region = parse_line(line);
            array_add(regions, &region);
        }
    }
    buffer_destroy(&text);
    errno = error;
    return regions;
}

const Region *region_from(const Array *regions, Addr address)
{
    size_t low = ARRAY_COUNT_UP_TO(Region, regions, end, address);

    return low < array_size(regions) ? array_at(regions, low) : NULL;
}
