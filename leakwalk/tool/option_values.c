#include "tool/option_values.h"

#include "arch/arch.h"
#include "base/text.h"
#include "tool/options.h"

UInt parse_choice(const HChar *argument, const HChar *value, const HChar *const *choices)
{
    const HChar *valid = choices[0];

    for (UInt i = 0; choices[i]; i++) {
        if (VG_(strcmp)(value, choices[i]) == 0)
            return i;
        if (i > 0)
            valid = text_format("%s%s%s", valid, choices[i + 1] ? ", " : " or ", choices[i]);
    }
    options_refuse(argument, text_format("'%s' is not valid here. Use %s.", value, valid));
}

UInt parse_set(const HChar *argument, const HChar *value, const HChar *names)
{
    UInt set;

    if (!VG_(parse_enum_set)(names, True, value, &set))
        options_refuse(argument, text_format("Give all, none, or some of %s.", names));
    return set;
}

UInt parse_skip_frames(const HChar *argument, const HChar *value)
{
    enum { MOST_SKIPPED = 200 };
    static const HChar *const targets[] = {ARCH_ALL_NAMES, NULL};
    HChar *list = VG_(strdup)("skip list", value);
    ULong count = 0;
    Bool has_own = False;

    for (HChar *item = list, *next; item; item = next) {
        const HChar *target = NULL;
        ULong number;

        if ((next = VG_(strchr)(item, ',')))
            *next++ = '\0';
        HChar *colon = VG_(strchr)(item, ':');
        if (colon) {
            *colon = '\0';
            target = targets[parse_choice(argument, text_trim(item), targets)];
            item = colon + 1;
        }
        if (!text_to_number(text_trim(item), MOST_SKIPPED, &number))
            options_refuse(
                argument,
                text_format("'%s' is not a number from 0 to %d. Give N, TARGET:N or a list "
                            "of those; the targets are amd64, x86, arm and arm64.",
                            item, MOST_SKIPPED));
        Bool is_own = target && VG_(strcmp)(target, ARCH_NAME) == 0;
        if (is_own || (!target && !has_own))
            count = number;
        has_own |= is_own;
    }
    VG_(free)(list);
    return count;
}

ULong parse_size(const HChar *argument, const HChar *value)
{
    ULong bytes;

    if (!text_to_size(value, &bytes))
        options_refuse(argument,
                       "Give a whole number of bytes above 0, such as 4096, 512K, 10M or 1G.");
    return bytes;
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
