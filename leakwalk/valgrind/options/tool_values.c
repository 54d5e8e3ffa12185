#include "tool/tool_values.h"

#include "base/text.h"

SizeT options_read_file(const HChar *argument, const HChar *path, HChar *buffer, SizeT size)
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
        options_refuse(argument,
                       text_format("Cannot read %s: %s.", path, VG_(strerror)(sr_Err(result))));
    VG_(close)((Int)file);
    return length;
}

UInt parse_set(const HChar *argument, const HChar *value, const HChar *names)
{
    UInt set;

    if (!VG_(parse_enum_set)(names, True, value, &set))
        options_refuse(argument, text_format("Give all, none, or some of %s.", names));
    return set;
}

UInt parse_milliseconds(const HChar *argument, const HChar *seconds)
{
    HChar *end;
    double value = VG_(strtod)(seconds, &end);

    if (*end || value < 0.01 || value > 1000000)
        options_refuse(argument, "Give a number of seconds, from 0.01 to 1000000.");
    return (UInt)(value * 1000);
}

/* Valgrind catches these even when the program has no handler, and has no use for them itself. */
Int parse_signal(const HChar *argument, const HChar *value)
{
    enum { FIRST_REAL_TIME = 34, LAST_REAL_TIME = 63 };
    static const struct {
        const HChar *name;
        Int number;
    } signals[] = {{"USR1", VKI_SIGUSR1}, {"USR2", VKI_SIGUSR2}, {"HUP", VKI_SIGHUP},
                   {"INT", VKI_SIGINT},   {"QUIT", VKI_SIGQUIT}, {"TERM", VKI_SIGTERM}};
    const HChar *name = VG_(strncasecmp)(value, "SIG", 3) == 0 ? value + 3 : value;
    ULong number;
    Bool is_number = text_to_number(value, LAST_REAL_TIME, &number);

    if (is_number && number >= FIRST_REAL_TIME)
        return (Int)number;
    for (UInt i = 0; i < COUNT_OF(signals); i++) {
        if (is_number ? (Int)number == signals[i].number : !VG_(strcasecmp)(name, signals[i].name))
            return signals[i].number;
    }
    options_refuse(argument,
                   "Use SIGUSR1, SIGUSR2, SIGHUP, SIGINT, SIGQUIT, SIGTERM, or the number "
                   "of a real-time signal from 34 to 63.");
}
