#include "record/generated/map_names.h"

#include "core/base/text.h"

/* Cuts ":12" from the end of a text, and gives the number. 0 if it has none. */
static unsigned cut_number(char *text)
{
    char *colon = strrchr(text, ':');
    ULong number;

    if (!colon || !text_to_number(colon + 1, INT32_MAX, &number))
        return 0;
    *colon = '\0';
    return number;
}

/* V8 writes a tag, a mark for the compiler, the function, and where that starts:
 * "JS:*handle /srv/app.js:12:16". The function may be empty, and both may have spaces. */
static const NamedCode *javascript(char *name)
{
    char *function = strchr(name, ':') + 1;

    function += strspn(function, "~^+*");

    char *space = strstr(function, " /") ?: strstr(function, " file:") ?: strrchr(function, ' ');

    if (!space)
        return named_code(LANGUAGE_JAVASCRIPT, *function ? function : "(anonymous)", NULL, 0);
    *space = '\0';

    char *path = space + 1 + (text_starts_with(space + 1, "file://") ? strlen("file://") : 0);
    unsigned column = cut_number(path);
    unsigned line = cut_number(path) ?: column;

    return named_code(LANGUAGE_JAVASCRIPT, *function ? function : "(anonymous)",
                      *path ? path : NULL, line);
}

/* "instance void [app] Shop.Cart::Add(int32)[OptimizedTier1]". What it returns may have a module
 * too, but no space after that. */
static const NamedCode *dotnet(char *name)
{
    char *function = strstr(name, "::");

    while (function > name + 1 && !(function[-1] == ' ' && function[-2] == ']'))
        function--;
    *strrchr(name, '[') = '\0';
    return named_code(LANGUAGE_DOTNET, function, NULL, 0);
}

/* A regular expression's name is its text, which may be the program's data. */
const NamedCode *map_name_parse(char *name)
{
    static const char *const scripts[] = {
        "JS:*", "LazyCompile:*", "Function:*", "Script:*", "Eval:*", "InterpretedFunction:*", NULL};
    const char *space = strchr(name, ' ');

    if (text_matches_any(name, scripts))
        return javascript(name);
    if (text_starts_with(name, "RegExp"))
        return named_code(LANGUAGE_RUNTIME, "RegExp", NULL, 0);
    if (text_matches(name, "*] *::*(*)[*]"))
        return dotnet(name);
    /* "long java.util.zip.Deflater.init(int, int, boolean)" */
    if (space && text_matches(space + 1, "*.*(*)") &&
        strcspn(space + 1, "(") < strcspn(space + 1, " "))
        return named_code(LANGUAGE_JAVA, space + 1, NULL, 0);

    static const char *const runtimes[] = {"Builtin:*",     "BytecodeHandler:*",
                                           "Stub:*",        "Interpreter",
                                           "StubRoutines*", "I2C/C2I*",
                                           "stub<*",        "stub *",
                                           "*Stub<*",       NULL};

    return named_code(text_matches_any(name, runtimes) ? LANGUAGE_RUNTIME : LANGUAGE_GENERATED,
                      name, NULL, 0);
}
