#include "core/base/run_values.h"

#include "core/base/text.h"

enum { PROCESS_MARK = 1 };

bool text_to_thousandths(const char *text, unsigned most, ULong *thousandths)
{
    size_t length = strcspn(text, ".");
    const char *decimals = text + length + (text[length] == '.');
    ULong whole = 0;

    if ((length ? !text_to_number(text_intern_part(text, length), most, &whole) : !*decimals) ||
        decimals[strspn(decimals, "0123456789")])
        return false;
    *thousandths = whole * 1000;
    for (unsigned unit = 100; unit && *decimals; unit /= 10)
        *thousandths += unit * (*decimals++ - '0');
    return *thousandths <= most * 1000ULL;
}

unsigned parse_milliseconds(const char *argument, const char *seconds)
{
    ULong milliseconds;

    if (!text_to_thousandths(seconds + (*seconds == '+'), 1000000, &milliseconds) ||
        milliseconds < 10)
        platform_refuse_option(argument, "Give a number of seconds, from 0.01 to 1000000.");
    return (unsigned)milliseconds;
}

Addr parse_mask(const char *argument, const char *value)
{
    ULong mask;

    if (!text_to_integer(value, ~0ULL, &mask) || !(Addr)mask)
        platform_refuse_option(argument, "Give the bits of a word that are the address, such as "
                                         "0x0000ffffffffffff.");
    return (Addr)mask;
}

/* Valgrind catches these even when the program has no handler, and has no use for them itself.
 * Their numbers are the same on every target. */
int parse_signal(const char *argument, const char *value)
{
    enum { FIRST_REAL_TIME = 34, LAST_REAL_TIME = 63 };
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"USR1", 10}, {"USR2", 12}, {"HUP", 1}, {"INT", 2}, {"QUIT", 3}, {"TERM", 15}};
    const char *name = strncasecmp(value, "SIG", 3) == 0 ? value + 3 : value;
    ULong number;
    bool is_number = text_to_number(value, LAST_REAL_TIME, &number);

    if (is_number && number >= FIRST_REAL_TIME)
        return (int)number;
    for (unsigned i = 0; i < COUNT_OF(signals); i++) {
        if (is_number ? (int)number == signals[i].number : !strcasecmp(name, signals[i].name))
            return signals[i].number;
    }
    platform_refuse_option(argument,
                           "Use SIGUSR1, SIGUSR2, SIGHUP, SIGINT, SIGQUIT, SIGTERM, or the number "
                           "of a real-time signal from 34 to 63.");
}

/* Where a %q{VARIABLE} that starts here ends, or NULL. */
static const char *variable_end(const char *at)
{
    return text_starts_with(at, "%q{") ? strchr(at, '}') : NULL;
}

static const char *variable_value(const char *at, VariableFinder find)
{
    return find(text_intern_part(at + 3, variable_end(at) - at - 3));
}

const char *file_name_problem(const char *pattern, VariableFinder find)
{
    if (!*pattern)
        return "the name is empty";
    if (*pattern == '~')
        return "the shell did not expand ~; write $HOME in its place";
    for (const char *at = pattern; (at = strchr(at, '%')); at += 2) {
        if (variable_end(at) && !variable_value(at, find))
            return "a variable that it names is not set";
        if (!variable_end(at) && (!at[1] || !strchr("%pn", at[1])))
            return "a % must start %p, %n, %q{VARIABLE} or %%";
    }
    return NULL;
}

const char *file_name_fill(const char *pattern, VariableFinder find)
{
    static unsigned uses;
    Buffer name = buffer_start();

    for (const char *at = pattern; *at; at++) {
        const char *end = variable_end(at);

        if (*at != '%') {
            buffer_add(&name, *at);
        } else if (end) {
            print(&name.out, "%s", variable_value(at, find));
            at = end;
        } else if (*++at == 'n') {
            print(&name.out, "%u", ++uses);
        } else {
            buffer_add(&name, *at == 'p' ? PROCESS_MARK : '%');
        }
    }
    return text_finish(&name);
}

const char *file_name_for_process(const char *filled, int process)
{
    Buffer name = buffer_start();

    for (; *filled; filled++) {
        if (*filled == PROCESS_MARK)
            print(&name.out, "%d", process);
        else
            buffer_add(&name, *filled);
    }
    return text_finish(&name);
}
