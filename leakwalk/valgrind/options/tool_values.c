#include "valgrind/options/tool_values.h"

#include "core/base/text.h"

UInt parse_milliseconds(const HChar *argument, const HChar *seconds)
{
    HChar *end;
    double value = VG_(strtod)(seconds, &end);

    if (*end || value < 0.01 || value > 1000000)
        platform_refuse_option(argument, "Give a number of seconds, from 0.01 to 1000000.");
    return (UInt)(value * 1000);
}

Addr parse_mask(const HChar *argument, const HChar *value)
{
    ULong mask;

    if (!text_to_integer(value, ~0ULL, &mask) || !(Addr)mask)
        platform_refuse_option(argument, "Give the bits of a word that are the address, such as "
                                         "0x0000ffffffffffff.");
    return (Addr)mask;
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
    platform_refuse_option(argument,
                           "Use SIGUSR1, SIGUSR2, SIGHUP, SIGINT, SIGQUIT, SIGTERM, or the number "
                           "of a real-time signal from 34 to 63.");
}

static Bool is_passed_over(const HChar *argument, Bool is_valid)
{
    if (is_valid || VG_(Clo_Mode)() != cloD)
        return False;
    VG_(umsg)("Warning: ignored %s, since --help lists no such value.\n",
              text_escaped(argument, ""));
    return True;
}

UInt parse_new_choice(const HChar *argument, const HChar *value, const HChar *const *choices,
                      UInt present)
{
    return is_passed_over(argument, text_index_among(value, choices) >= 0)
               ? present
               : parse_choice(argument, value, choices);
}

UInt parse_new_set(const HChar *argument, const HChar *value, const HChar *names, UInt present)
{
    return is_passed_over(argument, text_to_set(value, names, &(UInt){0}))
               ? present
               : parse_set(argument, value, names);
}
