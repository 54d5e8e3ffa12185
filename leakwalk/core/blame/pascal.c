#include "blame/pascal.h"

#include "base/text.h"

static Bool is_separator(const HChar *at)
{
    return text_starts_with(at, "$_$") || text_starts_with(at, "_$_") ||
           text_starts_with(at, "_$$_");
}

/* A symbol is UNIT, then $_$ and the classes or outer routines if there are any, each ended by _$_,
 * then _$$_ and the routine. The types of parameters follow a name, each after a $. */
const HChar *pascal_readable(const HChar *symbol)
{
    if (!VG_(strstr)(symbol, "_$$_"))
        return symbol;

    XArray *readable = NEW_ARRAY(HChar);
    Bool is_program = text_starts_with(symbol, "P$");
    Bool is_hidden = is_program;
    for (const HChar *at = symbol + (is_program ? 2 : 0); *at; at++) {
        if (is_separator(at)) {
            Word length = array_size(readable);

            if (length && *ARRAY_AT(HChar, readable, length - 1) != '.')
                VG_(addToXA)(readable, ".");
            at += text_starts_with(at, "_$$_") ? 3 : 2;
            is_hidden = False;
        } else if (*at == '$') {
            is_hidden = True;
        } else if (!is_hidden) {
            VG_(addToXA)(readable, at);
        }
    }
    return text_finish(readable);
}

Bool pascal_is_runtime(const HChar *name)
{
    static const HChar *const names[] = {"SYSTEM.*", "OBJPAS.*", "CMEM.*", "fpc_*", "FPC_*", NULL};

    return text_matches_any(name, names);
}
