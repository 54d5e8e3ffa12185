#include "support/host.h"

#include <stdlib.h>

Host host;
static Buffer log_text;

void *platform_resize(void *memory, size_t bytes)
{
    return g_realloc(memory, bytes);
}

void platform_release(void *memory)
{
    g_free(memory);
}

void *host_keep(void *memory)
{
    __lsan_ignore_object(memory);
    return memory;
}

void *platform_map(size_t bytes)
{
    if (++host.maps == host.refused_map)
        return NULL;
    host.mapped_bytes += bytes;
    return g_malloc0(bytes);
}

void platform_unmap(void *memory, size_t bytes)
{
    host.mapped_bytes -= bytes;
    g_free(memory);
}

__attribute__((noreturn)) static void stop(const char *reason)
{
    host.reason = reason;
    if (host.on_stop)
        longjmp(*host.on_stop, 1);
    g_printerr("stopped: %s\n", reason);
    abort();
}

void platform_abandon_walk(const char *reason)
{
    stop(reason);
}

void platform_fail_check(const char *condition, const char *file, int line)
{
    stop(text_format("%s:%d: failed check: %s", file, line, condition));
}

void platform_refuse_option(const char *argument, const char *reason)
{
    stop(text_format("%s: %s", argument, reason));
}

void platform_walk_goes_on(void)
{
    host.chances++;
}

unsigned platform_milliseconds(void)
{
    return host.milliseconds;
}

void platform_print(Output *out, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    out->write(out, text, strlen(text));
}

Output *platform_log(void)
{
    if (!log_text.bytes)
        log_text = buffer_start();
    return &log_text.out;
}

const char *host_take_log(void)
{
    return text_finish((Buffer *)platform_log());
}

size_t platform_read_option_file(const char *argument, const char *path, char *buffer, size_t size)
{
    size_t length = MIN(size, host.option_file->len);

    (void)argument, (void)path;
    memcpy(buffer, host.option_file->str, length);
    return length;
}
