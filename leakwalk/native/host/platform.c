/* What core/base/platform.h asks for, but for debug info. */
#include "core/base/text.h"
#include "native/host/host.h"
#include "native/host/own_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

pthread_mutex_t recorder_lock = PTHREAD_MUTEX_INITIALIZER;

static Arena lasting;
static bool is_taking_lasting, is_short;

static struct {
    _Alignas(ULong) char bytes[1 << 22];
    size_t used;
} reserve;

static struct {
    jmp_buf *way_out;
    const char *reason;
} attempt;

static struct {
    int process;
    size_t length;
    char line[1024];
    bool is_in_line;
} messages;

bool host_is_short_of_memory(void)
{
    return __atomic_load_n(&is_short, __ATOMIC_RELAXED);
}

void host_note_shortage(void)
{
    __atomic_store_n(&is_short, true, __ATOMIC_RELAXED);
}

void *platform_resize(void *memory, size_t bytes)
{
    is_taking_lasting = true;
    memory = arena_resize(&lasting, memory, 1, bytes);
    is_taking_lasting = false;
    return memory;
}

void platform_release(void *memory)
{
    if (memory)
        arena_free(&lasting, memory);
}

void *platform_map(size_t bytes)
{
    void *memory = own_map(bytes);

    if (memory || !is_taking_lasting || bytes > sizeof reserve.bytes - reserve.used)
        return memory;
    host_note_shortage();
    memory = reserve.bytes + reserve.used;
    reserve.used += ROUND_UP(bytes, sizeof(ULong));
    return memory;
}

void platform_unmap(void *memory, size_t bytes)
{
    if ((Addr)memory - (Addr)reserve.bytes >= sizeof reserve.bytes)
        own_unmap(memory, bytes);
}

const char *host_attempt(void (*work)(void *data), void *data)
{
    jmp_buf *outer = attempt.way_out;
    jmp_buf here;

    attempt.way_out = &here;
    if (!setjmp(here)) {
        work(data);
        attempt.reason = NULL;
    }
    attempt.way_out = outer;
    return attempt.reason;
}

void platform_abandon_walk(const char *reason)
{
    attempt.reason = reason;
    is_taking_lasting = false;
    if (attempt.way_out)
        longjmp(*attempt.way_out, 1);
    print(platform_log(), "Error: leakwalk cannot go on, because %s.\n", reason);
    abort();
}

void platform_refuse_option(const char *argument, const char *reason)
{
    platform_abandon_walk(text_escaped(text_format("%s: %s", argument, reason), ""));
}

/* A walk is in a process of its own, and holds nothing up. */
void platform_walk_goes_on(void)
{
}

unsigned platform_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (unsigned)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void platform_print(Output *out, const char *format, va_list arguments)
{
    char brief[512];
    va_list again;

    va_copy(again, arguments);
    int printed = vsnprintf(brief, sizeof brief, format, again);
    size_t length = MAX(printed, 0);
    va_end(again);
    if (length < sizeof brief) {
        out->write(out, brief, length);
        return;
    }
    char *whole = platform_resize(NULL, length + 1);
    vsnprintf(whole, length + 1, format, arguments);
    out->write(out, whole, length);
    platform_release(whole);
}

/* By system call, since write is where a thread can be cancelled. */
bool write_whole(int descriptor, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        long part = syscall(SYS_write, descriptor, (const char *)bytes + done, count - done);

        if (part < 0 && errno != EINTR)
            return false;
        done += MAX(part, 0);
    }
    return true;
}

static void write_to_log(Output *out, const char *bytes, size_t count)
{
    int error = errno;

    (void)out;
    for (const char *at = bytes; at < bytes + count; at++) {
        if (!messages.is_in_line)
            messages.length = snprintf(messages.line, sizeof messages.line,
                                       "==%d== ", messages.process ?: getpid());
        messages.line[messages.length++] = *at;
        messages.is_in_line = *at != '\n';
        if (*at == '\n' || messages.length == sizeof messages.line) {
            write_whole(STDERR_FILENO, messages.line, messages.length);
            messages.length = 0;
        }
    }
    errno = error;
}

Output *platform_log(void)
{
    static Output log = {write_to_log};

    return &log;
}

void log_name_process(int process)
{
    messages.process = process;
}

void platform_fail_check(const char *condition, const char *file, int line)
{
    print(platform_log(), "Error: leakwalk has a fault: %s is false, at %s:%d.\n", condition, file,
          line);
    abort();
}

size_t platform_read_option_file(const char *argument, const char *path, char *buffer, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t part = file < 0 ? -1 : 1;
    size_t length = 0;

    while (part > 0 && (part = read(file, buffer + length, size - length)) > 0)
        length += part;
    int error = errno;
    close(file);
    if (part < 0)
        platform_refuse_option(argument, text_format("Cannot read %s: %s.", path, strerror(error)));
    return length;
}
