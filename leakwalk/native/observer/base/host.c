/* What core/base/platform.h and record/process/process.h ask for, but for debug info. */
#include "native/observer/base/host.h"

#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "core/base/text.h"
#include "posix/huge_pages.h"
#include "record/process/process.h"
#include "record/saving/recorder.h"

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

void fail(int status, const char *format, ...)
{
    Buffer message = buffer_start();
    va_list arguments;

    va_start(arguments, format);
    platform_print(&message.out, format, arguments);
    va_end(arguments);
    fprintf(stderr, "leakwalk: %s\n", text_escaped(buffer_text(&message), ""));
    exit(status);
}

void *platform_resize(void *memory, size_t bytes)
{
    if (!(memory = realloc(memory, bytes ?: 1))) {
        fputs("leakwalk: the observer is out of memory. The program is not affected.\n", stderr);
        _exit(1);
    }
    return memory;
}

void platform_release(void *memory)
{
    free(memory);
}

void *platform_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return memory == MAP_FAILED ? NULL : with_huge_pages(memory, bytes);
}

void platform_unmap(void *memory, size_t bytes)
{
    munmap(memory, bytes);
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
    if (!attempt.way_out)
        fail(1, "cannot go on, because %s", reason);
    longjmp(*attempt.way_out, 1);
}

void platform_refuse_option(const char *argument, const char *reason)
{
    fail(1, "%s: %s", argument, reason);
}

/* A walk holds nothing up that could want it to stop. */
void platform_walk_goes_on(void)
{
}

unsigned platform_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (unsigned)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void platform_print(Output *out, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);

    CHECK(length >= 0);
    out->write(out, text, length);
    free(text);
}

bool write_whole(int descriptor, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t part = write(descriptor, (const char *)bytes + done, count - done);

        if (part < 0 && errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else if (part < 0 && errno != EINTR)
            return false;
        done += MAX(part, 0);
    }
    return true;
}

static void write_to_log(Output *out, const char *bytes, size_t count)
{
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
    fprintf(stderr, "leakwalk has a fault: %s is false, at %s:%d.\n", condition, file, line);
    abort();
}

size_t platform_read_option_file(const char *argument, const char *path, char *buffer, size_t size)
{
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(buffer, 1, size, file) : 0;

    if (!file || ferror(file))
        platform_refuse_option(argument, text_format("Cannot read %s: %s.", path, strerror(errno)));
    fclose(file);
    return length;
}

void host_allow_descriptors(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

size_t process_page_bytes(void)
{
    return getpagesize();
}

/* A stack on the heap is scanned as the block that it is. */
void process_forget_stacks(Addr start, size_t size)
{
    (void)start, (void)size;
}

/* The environment is that of the first process, as it was started. */
const char *process_variable(const char *name)
{
    return getenv(name);
}
