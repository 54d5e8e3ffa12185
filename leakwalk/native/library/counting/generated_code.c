#include "native/library/counting/generated_code.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "native/library/base/lock.h"
#include "native/library/base/own_memory.h"
#include "native/library/sharing/journal.h"
#include "native/shared/system_calls.h"
#include "record/generated/map_lines.h"

/* A call from one of any more is named by the first code that was there. */
enum { MOST_CALLERS = 1 << 18 };

typedef struct {
    Addr return_address;
    unsigned first_current, latest; /* Of its nodes. */
} Caller;

static Caller *callers; /* In order of address. */
static unsigned caller_count, reuses;

static bool may_have_map;
static char path[sizeof PERF_MAP_PREFIX "4294967295" PERF_MAP_SUFFIX];
static size_t known_size;
static long file;
static MapReader reader;

/* The first at or above an address, or the end. */
static Caller *caller_from(Addr address)
{
    unsigned low = 0;

    for (unsigned high = caller_count; low < high;) {
        unsigned middle = low + (high - low) / 2;

        if (callers[middle].return_address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return callers + low;
}

static bool is_at(const Caller *caller, Addr return_address)
{
    return caller < callers + caller_count && caller->return_address == return_address;
}

void generated_code_note_node(Addr return_address, unsigned node)
{
    if (!callers && !(callers = own_map(MOST_CALLERS * sizeof(Caller))))
        return;

    Caller *caller = caller_from(return_address);

    if (is_at(caller, return_address)) {
        caller->latest = node;
    } else if (caller_count < MOST_CALLERS) {
        memmove(caller + 1, caller, (callers + caller_count++ - caller) * sizeof *caller);
        *caller = (Caller){return_address, node, node};
    }
}

bool generated_code_is_current(Addr return_address, unsigned node)
{
    const Caller *caller = reuses ? caller_from(return_address) : NULL;

    return !caller || !is_at(caller, return_address) || node >= caller->first_current;
}

static void take_line(const MapLine *line)
{
    for (Caller *caller = caller_from(line->first + 1);
         caller < callers + caller_count && caller->return_address - 1 <= line->last; caller++) {
        if (caller->first_current <= caller->latest)
            __atomic_add_fetch(&reuses, 1, __ATOMIC_RELEASE);
        caller->first_current = caller->latest + 1;
    }
}

static size_t read_file(ULong offset, char *bytes, size_t count)
{
    long result = SYSTEM_CALL(lseek, file, offset, SEEK_SET);

    if (!is_failure(result))
        result = SYSTEM_CALL(read, file, bytes, count);
    return is_failure(result) ? 0 : result;
}

/* The size is taken again under the lock, so that sizes come in order. */
static bool find_size(size_t *size)
{
    struct stat64 status;
#ifdef SYS_fstatat64
    long result = SYSTEM_CALL(fstatat64, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
#else
    long result = SYSTEM_CALL(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
#endif

    if (is_failure(result) || !S_ISREG(status.st_mode))
        return false;
    *size = status.st_size;
    return true;
}

static void read_new_lines(size_t size)
{
    if (size < known_size)
        reader.offset = 0;
    if (!caller_count) {
        reader.offset = size;
    } else if (!is_failure(file = SYSTEM_CALL(openat, AT_FDCWD, path,
                                              O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW))) {
        reader.read = read_file;
        reader.visit = take_line;
        map_lines_read(&reader, size);
        SYSTEM_CALL(close, file);
    }
    JOURNAL(JOURNAL_PERF_MAP, size);
    __atomic_store_n(&known_size, size, __ATOMIC_RELEASE);
}

unsigned generated_code_catch_up(void)
{
    size_t size;

    if (__atomic_load_n(&may_have_map, __ATOMIC_ACQUIRE) &&
        !(find_size(&size) && size == __atomic_load_n(&known_size, __ATOMIC_ACQUIRE))) {
        recorder_lock();
        if (!find_size(&size))
            __atomic_store_n(&may_have_map, false, __ATOMIC_RELAXED);
        else if (size != known_size)
            read_new_lines(size);
        recorder_unlock();
    }
    return __atomic_load_n(&reuses, __ATOMIC_ACQUIRE);
}

static void set_path(void)
{
    unsigned pid = SYSTEM_CALL(getpid);
    char *at = path + sizeof PERF_MAP_PREFIX - 1;

    memcpy(path, PERF_MAP_PREFIX, at - path);
    for (unsigned rest = pid; rest; rest /= 10)
        at++;
    memcpy(at, PERF_MAP_SUFFIX, sizeof PERF_MAP_SUFFIX);
    for (; pid; pid /= 10)
        *--at = (char)('0' + pid % 10);
}

void generated_code_note_open(const char *opened)
{
    if (!opened || strncmp(opened, PERF_MAP_PREFIX, sizeof PERF_MAP_PREFIX - 1) == 0)
        __atomic_store_n(&may_have_map, true, __ATOMIC_RELEASE);
}

void generated_code_start_session(void)
{
    set_path();
    known_size = reader.offset = 0;
}
