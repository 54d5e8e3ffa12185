#include "valgrind/options/tool_values.h"

#include "core/base/text.h"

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
