/* What core/base/platform.h asks for, but for debug info. */
#include "report/host/host.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "posix/huge_pages.h"

__attribute__((noreturn)) static void end_for_lack_of_memory(void)
{
    static const char message[] = "leakwalk-report: out of memory\n";

    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_TROUBLE);
}

static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                           void *data)
{
    if (strstr(message, "allocat"))
        end_for_lack_of_memory();
    g_log_default_handler(domain, level, message, data);
}

/* Any other crash happens again when this returns, with no handler. */
static void on_crash(int signal)
{
    (void)signal;
    if (errno == ENOMEM)
        end_for_lack_of_memory();
}

/* When an allocation fails, GLib logs an error and raises SIGTRAP. With no memory even for that
 * message, it aborts or overflows the stack. A sanitizer's handlers are left in place. */
__attribute__((constructor)) static void watch_allocations(void)
{
    static char stack[1 << 16];
    struct sigaction action;

    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
    if (sigaction(SIGSEGV, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
}

void *platform_resize(void *memory, size_t bytes)
{
    return g_realloc(memory, bytes);
}

void platform_release(void *memory)
{
    g_free(memory);
}

void *platform_map(size_t bytes)
{
    return with_huge_pages(g_try_malloc0(bytes), bytes);
}

void platform_unmap(void *memory, size_t bytes)
{
    (void)bytes;
    g_free(memory);
}

void platform_abandon_walk(const char *reason)
{
    fail("the walk of the heap stopped because %s", reason);
}

/* A signal simply ends the command. */
void platform_walk_goes_on(void)
{
}

unsigned platform_milliseconds(void)
{
    return (unsigned)(g_get_monotonic_time() / 1000);
}

void platform_print(Output *out, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    out->write(out, text, strlen(text));
}

static void write_to_log(Output *out, const char *bytes, size_t count)
{
    (void)out;
    fwrite(bytes, 1, count, stderr);
}

Output *platform_log(void)
{
    static Output log = {write_to_log};

    return &log;
}

void platform_fail_check(const char *condition, const char *file, int line)
{
    g_assertion_message_expr(NULL, file, line, "leakwalk-report", condition);
}

void fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "leakwalk-report: %s\n", text_escaped(message, ""));
    exit(EXIT_TROUBLE);
}

void platform_refuse_option(const char *argument, const char *reason)
{
    fail("%s: %s", argument, reason);
}

size_t platform_read_option_file(const char *argument, const char *path, char *buffer, size_t size)
{
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(buffer, 1, size, file) : 0;

    if (!file || ferror(file))
        platform_refuse_option(argument,
                               text_format("Cannot read %s: %s.", path, g_strerror(errno)));
    fclose(file);
    return length;
}
