#include "core/blame/pascal.h"

#include "core/base/text.h"

static bool is_separator(const char *at)
{
    return text_starts_with(at, "$_$") || text_starts_with(at, "_$_") ||
           text_starts_with(at, "_$$_");
}

/* A symbol is UNIT, then $_$ and the classes or outer routines if there are any, each ended by _$_,
 * then _$$_ and the routine. The types of parameters follow a name, each after a $. */
const char *pascal_readable(const char *symbol)
{
    if (!strstr(symbol, "_$$_"))
        return symbol;

    Buffer readable = buffer_start();
    bool is_program = text_starts_with(symbol, "P$");
    bool is_hidden = is_program;
    for (const char *at = symbol + (is_program ? 2 : 0); *at; at++) {
        if (is_separator(at)) {
            const char *last = array_last(readable.bytes);

            if (last && *last != '.')
                buffer_add(&readable, '.');
            at += text_starts_with(at, "_$$_") ? 3 : 2;
            is_hidden = false;
        } else if (*at == '$') {
            is_hidden = true;
        } else if (!is_hidden) {
            buffer_add(&readable, *at);
        }
    }
    return text_finish(&readable);
}

bool pascal_is_runtime(const char *name)
{
    static const char *const names[] = {"SYSTEM.*", "OBJPAS.*", "CMEM.*", "fpc_*", "FPC_*", NULL};

    return text_matches_any(name, names);
}
