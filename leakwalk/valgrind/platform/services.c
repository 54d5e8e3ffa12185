/* What core/base/platform.h asks for, but for memory, printing, debug info and walks. */
#include "core/base/text.h"
#include "valgrind/platform/valgrind_api.h"

unsigned platform_milliseconds(void)
{
    return VG_(read_millisecond_timer)();
}

void platform_fail_check(const char *condition, const char *file, int line)
{
    VG_(assert_fail)(False, condition, file, line, "leakwalk", "%s", "");
}

void platform_refuse_option(const HChar *argument, const HChar *reason)
{
    VG_(set_Clo_Mode)(cloP); /* In any other mode a bad option is only a warning. */
    VG_(fmsg_bad_option)(argument, "%s\n", reason);
    VG_(exit)(1);
}

size_t platform_read_option_file(const HChar *argument, const HChar *path, HChar *buffer,
                                 size_t size)
{
    SysRes result = VG_(open)(path, VKI_O_RDONLY, 0);
    UWord file = sr_Res(result);
    SizeT length = 0;

    while (!sr_isError(result) && length < size) {
        result = system_call(__NR_read, file, (UWord)(buffer + length), size - length);
        if (sr_Res(result) == 0)
            break;
        length += sr_Res(result);
    }
    if (sr_isError(result))
        platform_refuse_option(
            argument, text_format("Cannot read %s: %s.", path, VG_(strerror)(sr_Err(result))));
    VG_(close)((Int)file);
    return length;
}
